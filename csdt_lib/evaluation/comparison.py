"""Price the model's rivals on the rows that it was itself judged on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.evaluation.answers import SIZE, STRATEGY, Answers
from csdt_lib.evaluation.figures import Judged, no_bills
from csdt_lib.evaluation.results.rivals import Comparison, Saved, SavedAtSize
from csdt_lib.evaluation.significance import corrected_t, margin
from csdt_lib.evaluation.truth import share
from csdt_lib.tables.columns import Floats, Integers, level_names
from csdt_lib.tables.labels import Label, meaning


@dataclass(frozen=True)
class Contest:
    judged: Judged
    units: Integers
    rounds: Integers
    test_to_training: float = 0

    def saved(self, decisions: Integers, bills: Floats | None = None) -> Saved:
        truth = self.judged.truth
        prices, waiting = (no_bills(len(decisions)) if bills is None else bills).T
        extra = truth.weights * (truth.incurred(decisions) + (prices + waiting) - self.judged.paid)
        by_round = np.bincount(self.rounds, extra) / np.bincount(self.rounds, truth.weights)
        test = corrected_t(by_round, np.zeros_like(by_round), self.test_to_training)
        money_saved, savings = truth.saved(decisions, prices + waiting)
        flagged = decisions == truth.positive
        return Saved(
            money_saved=money_saved,
            savings=savings,
            prices=truth.total(prices),
            waiting=truth.total(waiting),
            alerts=truth.total(flagged),
            accuracy=truth.total(decisions == truth.actual) / truth.weights.sum(),
            recall=share(truth.total(flagged & truth.is_case), truth.total(truth.is_case)),
            margin=margin(extra, self.units),
            p_value=test and test.p_value,
        )


def compare(
    judged: Judged, units: Integers, answers: Answers, current: Integers | None
) -> Comparison:
    """`current` holds the team's own decision for each of the answers' rows."""
    test_to_training = len(answers.rows) / answers.rounds["trained"].sum()
    contest = Contest(judged, units, answers.rows["round"].to_numpy(), test_to_training)
    named = (name for name in Comparison.model_fields if name in answers.rows)
    limits = (name for name in answers.rounds.columns if name.startswith(SIZE))
    strategies = (name for name in answers.rows.columns if name.startswith(STRATEGY))

    def saved(name: str) -> Saved:
        return contest.saved(answers.decisions(name), answers.bills(name))

    return Comparison(
        by_strategy={name.removeprefix(STRATEGY): saved(name) for name in strategies},
        **{name: saved(name) for name in named},
        current=None if current is None else contest.saved(current),
        by_size=tuple(
            SavedAtSize(
                **dict(saved(name)),
                max_splits=int(name.removeprefix(SIZE)),
                splits=answers.rounds[name].mean(),
            )
            for name in limits
        ),
    )


def decisions_in(column: pd.Series, classes: tuple[Label, ...], positive: Label) -> Integers:
    """Each cell is a class or, for two classes, yes for an alert and no for none."""
    known: dict[float | str, int] = {}
    if len(classes) == 2:
        known = {1.0: classes.index(positive), 0.0: 1 - classes.index(positive)}
    known |= {meaning(label): index for index, label in enumerate(classes)}
    codes, levels = level_names(column)
    strangers = [level for level in levels if meaning(level) not in known]
    if strangers or (codes < 0).any():
        held = repr(strangers[0][:40]) if strangers else "blanks"
        raise InputError(
            f"The current decisions, {column.name!r}, hold {held}. Write each as a class of the "
            "target or, with two classes, as yes for an alert and no for none."
        )
    return np.array([known[meaning(level)] for level in levels])[codes]
