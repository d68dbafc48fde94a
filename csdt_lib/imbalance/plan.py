"""Resampled rows described by where they come from, so that everything follows its row."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype

from csdt_lib.imbalance.rows import Rows
from csdt_lib.tables.columns import Floats, Integers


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
        rows = features.take(self.parent).reset_index(drop=True)
        if self.step.any():
            for name, column in features.items():
                if is_float_dtype(column) or is_integer_dtype(column):
                    rows[name] = self._interpolated(column, rows[name], name in cost_columns)
        return rows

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

    def _interpolated(self, column: pd.Series, parents: pd.Series, is_cost: bool) -> pd.Series:
        values = column.to_numpy(np.float64, na_value=np.nan)
        shift = self._shift(values)
        if np.array_equal(values, np.rint(values), equal_nan=True):
            # A fraction among counts or flags would mark a row as synthetic, hence as rare.
            # But rounding could land a cost's divisor on 0, which no real row has.
            if is_cost:
                return parents
            shift = np.rint(shift)
        return parents.mask(shift != 0, pd.Series(values[self.parent] + shift).astype(column.dtype))
