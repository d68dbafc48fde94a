"""A table's costs, worked out once, for asking again and again what some rows may cost."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.costs.expression import evaluate
from csdt_lib.tables.columns import Floats, Integers


class Prospects:
    def __init__(
        self, costs: Costs, classes: Sequence[Label], positive: Label, table: pd.DataFrame
    ) -> None:
        self._flat = np.zeros((len(classes), len(classes)))  # by decision, then by actual class
        self._by_row: list[tuple[int, int, Floats]] = []
        for cell in costs.as_cells(classes, positive).cells:
            decision, actual = classes.index(cell.predicted), classes.index(cell.actual)
            if isinstance(cell.cost, str):
                self._by_row.append((decision, actual, evaluate(cell.cost, table)))
            else:
                self._flat[decision, actual] = cell.cost

    def expected(self, chances: Floats, rows: Integers) -> Floats:
        """By decision and row, from a line of chances for each row or one for all."""
        chances = np.atleast_2d(chances).T
        expected = np.empty((len(self._flat), len(rows)))
        expected[:] = np.einsum("da,ar->dr", self._flat, chances)
        for decision, actual, costs in self._by_row:
            expected[decision] += chances[actual] * costs[rows]
        return expected

    def least(self, chances: Floats, rows: Integers) -> Floats:
        return np.asarray(self.expected(chances, rows).min(axis=0))

    def at_stake(self, chances: Floats, rows: Integers) -> Floats:
        """What each row would expect to save by learning its class. The chances are one line."""
        certain = zip(chances, np.eye(len(chances)), strict=True)
        return self.least(chances, rows) - sum(p * self.least(each, rows) for p, each in certain)
