"""What every possible decision would cost on labelled rows, for any number of classes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.costs.expression import evaluate
from csdt_lib.tables.columns import Floats, Integers


class Gain(NamedTuple):
    """The money that one set of decisions saves over another, with its standard error."""

    money: float
    error: float


class Stakes(NamedTuple):
    """Classes and decisions are positions in one list of classes."""

    actual: Integers
    by_decision: Floats  # a line for each decision: each row's cost, times its weight

    @classmethod
    def of(
        cls,
        costs: Costs,
        table: pd.DataFrame,
        actual: Integers,
        classes: Sequence[Label],
        positive: Label,
        weights: Floats | None = None,
    ) -> "Stakes":
        by_decision = np.zeros((len(classes), len(actual)))
        for cell in costs.for_classes(classes, positive).as_cells(classes, positive).cells:
            line, rows = classes.index(cell.predicted), actual == classes.index(cell.actual)
            np.copyto(by_decision[line], evaluate(cell.cost, table), where=rows)
        return cls(actual, by_decision if weights is None else by_decision * weights)

    def take(self, rows: Any) -> "Stakes":
        return Stakes(self.actual[rows], self.by_decision[:, rows])

    def incurred(self, decisions: Integers) -> Floats:
        return np.asarray(self.by_decision[decisions, np.arange(len(decisions))])

    @property
    def regret(self) -> Floats:
        """The mean cost of a row's wrong decisions, less that of the right one."""
        right, n_classes = self.incurred(self.actual), len(self.by_decision)
        return np.asarray((self.by_decision.sum(axis=0) - n_classes * right) / (n_classes - 1))

    @property
    def baseline(self) -> float:
        """The cost of the cheapest constant decision."""
        return float(self.by_decision.sum(axis=1).min())

    def savings(self, paid: Floats) -> float | None:
        """The share of the baseline that is saved if the rows cost this; None unless it is > 0."""
        return 1 - float(paid.sum()) / self.baseline if self.baseline > 0 else None

    def gain(self, paid: Floats, paid_by_rival: Floats) -> Gain:
        """Paired by row, from what each row cost under two models."""
        saved, regret = paid_by_rival - paid, np.abs(self.regret)
        # Agreement on a few rare rows proves little, so allow for one typical row of disagreement.
        unseen = (np.bincount(self.actual, regret) / np.bincount(self.actual).clip(1)).max()
        return Gain(float(saved.sum()), float(np.sqrt(len(saved) * saved.var() + unseen**2)))
