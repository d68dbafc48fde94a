"""Resampled rows described by where they come from, so that everything follows its row."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype

from csdt_lib.imbalance.rows import Rows
from csdt_lib.tables.columns import Floats, Integers
from csdt_lib.tables.mapped import take_rows
from csdt_lib.tables.values.stored_types import as_frame

_GLANCE = 100  # rows, which mostly settle that a column has fractions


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

    def followed_by(self, other: "Plan") -> "Plan":
        return Plan._make(np.concatenate(pair) for pair in zip(self, other, strict=True))

    def table(self, features: pd.DataFrame, cost_columns: Collection[str]) -> pd.DataFrame:
        """The planned cells. Numbers are interpolated; all else, nulls too, is the parent's."""
        if not len(moved := np.flatnonzero(self.step)):
            return take_rows(features, self.parent).reset_index(drop=True)
        synthetic = self.only(moved)

        def planned(column: pd.Series) -> pd.Series:
            cells = column.array.take(self.parent)
            if is_float_dtype(column) or is_integer_dtype(column):
                shift = synthetic._shift_of(column, column.name in cost_columns)
                rows = moved[shift != 0]
                shifted = np.asarray(cells[rows], np.float64) + shift[shift != 0]
                cells[rows] = pd.Series(shifted, copy=False).astype(column.dtype).array
            return pd.Series(cells, name=column.name, dtype=column.dtype, copy=False)

        return as_frame(planned(column) for _, column in features.items())

    def rows(self, real: Rows, cost_columns: Collection[str]) -> Rows:
        """The planned rows, with their labels and weights."""
        # A copy in another inner fold than its parent would give the parent's label away.
        groups = self.parent if real.groups is None else real.groups[self.parent]
        labels = real.labels.take(self.parent).reset_index(drop=True)
        return Rows(self.table(real.features, cost_columns), labels, self.weights(real), groups)

    def weights(self, real: Rows) -> Floats:
        """They are interpolated like any number."""
        return (real.row_weights[self.parent] + self._shift(real.row_weights)) * self.times

    def prior_ratios(self, real: Rows) -> Floats:
        """For each class, its real weight over its planned weight."""
        return real.class_weights / np.bincount(real.codes[self.parent], self.weights(real))

    def _shift(self, values: Floats) -> Floats:
        """How far each row moves from its parent: not at all where either end is missing."""
        with np.errstate(invalid="ignore", over="ignore"):
            shift = self.step * (values[self.partner] - values[self.parent])
        return np.where(np.isfinite(shift), shift, 0.0)

    def _shift_of(self, column: pd.Series, is_cost: bool) -> Floats:
        values = column.to_numpy(np.float64, na_value=np.nan)
        if not (_are_whole(values[:_GLANCE]) and _are_whole(values)):
            return self._shift(values)
        # A fraction among counts or flags would mark a row as synthetic, hence as rare.
        # But rounding could land a cost's divisor on 0, which no real row has.
        return np.zeros(len(self.step)) if is_cost else np.rint(self._shift(values))


def _are_whole(values: Floats) -> bool:
    return np.array_equal(values, np.rint(values), equal_nan=True)
