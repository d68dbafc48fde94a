"""Refit the whole recipe on each split, and gather its answers for the rows held out."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib import recipe
from csdt_lib.costs.costs import Label
from csdt_lib.evaluation.figures import Truth
from csdt_lib.evaluation.plan import Split
from csdt_lib.evaluation.ranking import Ranking
from csdt_lib.evaluation.results import Figures
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model
from csdt_lib.settings import RecipeSettings
from csdt_lib.tables.columns import Flags, Floats

# A way to decide that is priced beside the model's own. A number is a limit on the splits.
Rival = Literal["no splits", "black box", "no tables", "all columns"] | int


class HeldOut:
    """Each round's results, and each row's answers averaged over the rounds that held it out."""

    def __init__(self, truth: Truth) -> None:
        self.truth = truth
        self.rankings: list[Ranking] = []
        self.figures: list[Figures] = []
        self.splits_used: dict[int, list[int]] = defaultdict(list)  # by limit, then by round
        size = len(truth.actual)
        self._times, self._risk, self._flags = np.zeros((3, size))
        # Counted against the model's, so a rival that sits a round out decides as the model does.
        self._extra_flags: dict[Rival, NDArray[np.int16]] = {}

    def add(
        self, rows: NDArray[np.intp], risk: Floats, flagged: Flags, rivals: dict[Rival, Flags]
    ) -> None:
        self._times[rows] += 1
        self._risk[rows] += risk
        self._flags[rows] += flagged
        for rival, theirs in rivals.items():
            extra = self._extra_flags.setdefault(rival, np.zeros(len(self._times), np.int16))
            extra[rows] += theirs.astype(np.int16) - flagged
        truth = self.truth.take(rows)
        self.rankings.append(truth.ranking(risk))
        self.figures.append(truth.figures(flagged.astype(np.float64), self.rankings[-1]))

    @property
    def risk(self) -> Floats:
        return np.asarray(self._risk / self._times)

    @property
    def flagged(self) -> Floats:
        return np.asarray(self._flags / self._times)

    def has(self, rival: Rival) -> bool:
        return rival in self._extra_flags

    def flagged_by(self, rival: Rival) -> Floats:
        return np.asarray((self._flags + self._extra_flags[rival]) / self._times)


def run_rounds(
    rows: Rows, truth: Truth, splits: Iterable[Split], settings: RecipeSettings, positive: Label
) -> HeldOut:
    """Rounds take turns, each on all cores, so only one copy of the rows exists at a time."""
    held_out, costs = HeldOut(truth), recipe.costs_of(settings)
    for split in splits:
        model, rivals = _fit(rows.take(split.training, split.times), settings, positive)
        table = rows.features.take(split.held_out)
        answers = {name: flags(rival, table, settings.n_jobs) for name, rival in rivals.items()}
        base_rate = np.average(truth.actual[split.training], weights=split.times)
        answers["no splits"] = costs.per_row(table).expected_saving(np.array(base_rate)) > 0
        risk, flagged = model.risk(table, settings.n_jobs), flags(model, table, settings.n_jobs)
        held_out.add(split.held_out, risk, flagged, answers)
        for limit, rival in rivals.items():
            if isinstance(limit, int):
                held_out.splits_used[limit].append(rival.n_splits_)
    return held_out


def flags(model: Model, table: pd.DataFrame, n_jobs: int | None) -> Flags:
    return np.asarray(model.decide(table, n_jobs) == model.positive_index)


def _fit(rows: Rows, settings: RecipeSettings, positive: Label) -> tuple[Model, dict[Rival, Model]]:
    """The recipe's model and its rivals. Only tables and a reduct, if used, cost another fit."""
    balanced = recipe.balance(rows.features, rows.labels, settings, positive, rows.weights)
    reduction = recipe.reduce_columns(balanced, settings, positive)
    model, alternatives = recipe.train_with_alternatives(balanced, reduction, settings, positive)
    rivals: dict[Rival, Model] = {}
    if alternatives:
        rivals.update(alternatives.by_size.items())
        rivals["black box"] = alternatives.black_box
    if settings.max_tables and model.level_tables():
        no_tables = settings.model_copy(update={"max_tables": 0})
        rivals["no tables"] = recipe.train(balanced, reduction, no_tables, positive)
    if reduction.dropped:
        rivals["all columns"] = recipe.train(balanced, reduction.undone(), settings, positive)
    return model, rivals
