"""Refit the whole recipe on each split, and gather its answers for the rows held out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Label
from csdt_lib.evaluation.figures import Truth
from csdt_lib.evaluation.ranking import Ranking
from csdt_lib.evaluation.results import Figures
from csdt_lib.evaluation.splits import Split
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model
from csdt_lib.recipe import fit_recipe
from csdt_lib.settings import RecipeSettings
from csdt_lib.tables.columns import Floats


@dataclass
class HeldOut:
    """Each round's results, and each row's answers averaged over the rounds that held it out."""

    risk: Floats
    flagged: Floats
    flagged_with_all_columns: Floats
    rankings: list[Ranking] = field(default_factory=list)
    figures: list[Figures] = field(default_factory=list)
    rounds_reduced: int = 0


def run_rounds(
    rows: Rows, truth: Truth, splits: Iterable[Split], settings: RecipeSettings, positive: Label
) -> HeldOut:
    """Rounds take turns, each on all cores, so only one copy of the rows exists at a time."""
    sums, times_held_out = np.zeros((3, len(truth.actual))), np.zeros(len(truth.actual))
    held_out = HeldOut(*sums)
    for split in splits:
        model, unreduced = _fit(rows.take(split.training, split.times), settings, positive)
        table, their_truth = rows.features.take(split.held_out), truth.take(split.held_out)
        risk, flagged = model.risk(table, settings.n_jobs), flags(model, table, settings.n_jobs)
        held_out.risk[split.held_out] += risk
        held_out.flagged[split.held_out] += flagged
        held_out.flagged_with_all_columns[split.held_out] += (
            flagged if unreduced is model else flags(unreduced, table, settings.n_jobs)
        )
        times_held_out[split.held_out] += 1

        held_out.rankings.append(their_truth.ranking(risk))
        held_out.figures.append(their_truth.figures(flagged, held_out.rankings[-1]))
        held_out.rounds_reduced += unreduced is not model
    sums /= times_held_out
    return held_out


def flags(model: Model, table: pd.DataFrame, n_jobs: int | None) -> Floats:
    """1 for each row that the model flags, and 0 for the rest."""
    return np.asarray(model.predict(table, n_jobs) == model.positive, np.float64)


def _fit(rows: Rows, settings: RecipeSettings, positive: Label) -> tuple[Model, Model]:
    """The recipe's model, and the one that it would have made without reduction."""
    fitted = fit_recipe(rows.features, rows.labels, settings, positive, rows.weights)
    if not fitted.reduction.dropped:
        return fitted.model, fitted.model
    unreduced = settings.model_copy(update={"reduce": False})
    with_all = fit_recipe(rows.features, rows.labels, unreduced, positive, rows.weights)
    return fitted.model, with_all.model
