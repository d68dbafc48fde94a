"""Resampled rows described by where they come from, so that everything follows its row."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_float_dtype, is_integer_dtype

from csdt_lib.tables.columns import Flags, Floats


class Plan(NamedTuple):
    """Row `i` lies `step[i]` of the way from row `parent[i]` to row `partner[i]`.

    The parent is the nearer of the two. A real row is its own parent, with a step of 0.
    """

    parent: NDArray[np.intp]
    partner: NDArray[np.intp]
    step: Floats

    @classmethod
    def keeping(cls, rows: NDArray[np.intp]) -> "Plan":
        return cls(rows, rows, np.zeros(len(rows)))

    def followed_by(self, other: "Plan") -> "Plan":
        return Plan(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def table(self, features: pd.DataFrame, cost_columns: Collection[str]) -> pd.DataFrame:
        """The planned rows. Numbers are interpolated; all else, nulls too, is the parent's."""
        rows = features.take(self.parent).reset_index(drop=True)
        if self.step.any():
            for name, column in features.items():
                if is_float_dtype(column) or is_integer_dtype(column):
                    rows[name] = self._interpolated(column, rows[name], name in cost_columns)
        return rows

    def weights(self, actual: Flags, weights: Floats | None) -> Floats:
        """Weights under which each class keeps its true total: the prior correction."""
        before = np.ones(len(actual)) if weights is None else weights
        after = before[self.parent] + self._shift(before)
        planned = actual[self.parent].astype(np.intp)
        correction = np.bincount(actual, before) / np.bincount(planned, after)
        return after * correction[planned]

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
