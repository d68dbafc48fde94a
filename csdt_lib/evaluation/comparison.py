"""Price the model's rivals on the rows that it was itself judged on."""

from statistics import fmean

import numpy as np

from csdt_lib.evaluation.results import Comparison, Saved, SavedAtSize
from csdt_lib.evaluation.rounds import HeldOut, Rival
from csdt_lib.tables.columns import Floats

_TWO_SIDED_95 = 1.96


def compare(held_out: HeldOut) -> Comparison:
    truth = held_out.truth
    model_costs = truth.incurred(held_out.flagged)

    def saved(flagged: Floats) -> Saved:
        costs = truth.incurred(flagged)
        money_saved, savings = truth.saved(costs.sum())
        error = np.sqrt(len(costs) * (costs - model_costs).var())
        return Saved(money_saved=money_saved, savings=savings, margin=_TWO_SIDED_95 * error)

    def saved_by(rival: Rival) -> Saved | None:
        return saved(held_out.flagged_by(rival)) if held_out.has(rival) else None

    return Comparison(
        model=saved(held_out.flagged),
        no_splits=saved(held_out.flagged_by("no splits")),
        by_size=tuple(
            SavedAtSize(
                **dict(saved(held_out.flagged_by(limit))), max_splits=limit, splits=fmean(used)
            )
            for limit, used in held_out.splits_used.items()
        ),
        black_box=saved_by("black box"),
        no_tables=saved_by("no tables"),
        all_columns=saved_by("all columns"),
    )
