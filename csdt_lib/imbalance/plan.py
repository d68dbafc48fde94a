"""Resampled rows described by where they come from, so that everything follows its row."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype

from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.threads import Workers, blocks
from csdt_lib.imbalance.rows import Rows
from csdt_lib.tables.columns import Floats, Integers, numbers
from csdt_lib.tables.mapped import take_rows
from csdt_lib.tables.values.stored_types import EXACT_IN_FLOAT

CELLS_PER_TASK = 1_000_000
_FREELY, _BY_WHOLE_STEPS, _NOT_AT_ALL = range(3)  # how a column of whole numbers may move


class Plan(NamedTuple):
    """Row `i` lies `step[i]` of the way from row `parent[i]` to row `partner[i]`.

    The parent is the nearer of the two. A real row is its own parent, with a step of 0.
    It counts as `times[i]` rows, so a repeated row is listed once.
    """

    parent: Integers
    partner: Integers
    step: Floats
    times: Floats

    @classmethod
    def keeping(cls, rows: Integers) -> "Plan":
        return cls(rows, rows, np.zeros(len(rows)), np.ones(len(rows)))

    def only(self, kept: Integers) -> "Plan":
        return Plan(self.parent[kept], self.partner[kept], self.step[kept], self.times[kept])

    def followed_by(self, others: Iterable["Plan"]) -> "Plan":
        return Plan._make(map(np.concatenate, zip(self, *others, strict=True)))

    def table(self, features: pd.DataFrame, cost_columns: Collection[str]) -> pd.DataFrame:
        """The planned cells. Numbers are interpolated; all else, nulls too, is the parent's."""
        if not self.step.any():
            return take_rows(features, self.parent).reset_index(drop=True)
        others = {name: features[name] for name in features.columns[features.dtypes != np.float64]}
        fixed = {name for name, column in others.items() if not _can_move(column)}
        table = self._as_floats(features, fixed, cost_columns)
        for name, column in others.items():
            cells = column.take(self.parent) if name in fixed else table[name].astype(column.dtype)
            table[name] = cells.reset_index(drop=True)
        return table

    def rows(self, real: Rows, cost_columns: Collection[str]) -> Rows:
        """The planned rows, with their labels and weights."""
        # A copy in another inner fold than its parent would give the parent's label away.
        groups = self.parent if real.groups is None else real.groups[self.parent]
        labels = real.labels.take(self.parent).reset_index(drop=True)
        return Rows(self.table(real.features, cost_columns), labels, self.weights(real), groups)

    def weights(self, real: Rows) -> Floats:
        """They are interpolated like any number."""
        if real.weights is None:
            return self.times
        weights = np.empty(len(self.times))
        _interpolate(np.ascontiguousarray(real.weights, np.float64), self, _FREELY, weights)
        return weights * self.times

    def prior_ratios(self, real: Rows) -> Floats:
        """For each class, its real weight over its planned weight."""
        return real.class_weights / np.bincount(real.codes[self.parent], self.weights(real))

    def _as_floats(
        self, features: pd.DataFrame, skipped: Collection[str], cost_columns: Collection[str]
    ) -> pd.DataFrame:
        """Every column interpolated, but that the `skipped` ones are left to be filled."""
        cells = np.empty((features.shape[1], len(self.parent)))
        columns = zip(features.items(), cells, strict=True)
        moving = [(column, out) for (name, column), out in columns if name not in skipped]

        def fill(some: slice) -> None:
            for column, out in moving[some]:
                # A fraction among counts or flags would mark a row as synthetic, hence as rare.
                # But rounding could land a cost's divisor on 0, which no real row has.
                if_whole = _NOT_AT_ALL if column.name in cost_columns else _BY_WHOLE_STEPS
                _interpolate(np.ascontiguousarray(numbers(column), np.float64), self, if_whole, out)

        with Workers(None) as workers:
            workers.map(fill, blocks(len(moving), CELLS_PER_TASK // len(self.parent) + 1))
        return pd.DataFrame(cells.T, columns=features.columns, copy=False)


def _can_move(column: pd.Series) -> bool:
    """Whole numbers that a float would round are codes, not quantities."""
    if is_integer_dtype(column):
        return not (np.abs(numbers(column), dtype=np.float64) >= EXACT_IN_FLOAT).any()
    return is_float_dtype(column)


@kernel
def _interpolate(values: Floats, plan: Plan, if_whole: int, out: Floats) -> None:
    """A row stays with its parent where either end is missing."""
    way = if_whole
    for value in values:
        if abs(value - np.rint(value)) > 0:
            way = _FREELY
            break
    for row in range(len(out)):
        start = values[plan.parent[row]]
        shift = plan.step[row] * (values[plan.partner[row]] - start)
        if way == _NOT_AT_ALL or not np.isfinite(shift):
            shift = 0.0
        out[row] = start + (np.rint(shift) if way == _BY_WHOLE_STEPS else shift)
