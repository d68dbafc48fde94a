"""Labelled, weighted rows that stay together through every split."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.tables.columns import Flags, Floats


class Rows(NamedTuple):
    features: pd.DataFrame
    labels: pd.Series
    weights: Floats | None = None

    def actual(self, positive: object) -> Flags:
        """Which rows are positive."""
        return (self.labels == positive).to_numpy(bool)

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.labels)) if self.weights is None else self.weights

    def take(self, rows: NDArray[np.intp], times: Floats | None = None) -> "Rows":
        """Some of the rows, each standing for `times` rows if that is given."""
        weights = times
        if self.weights is not None:
            weights = self.weights[rows] * (1 if times is None else times)
        return Rows(self.features.take(rows), self.labels.take(rows), weights)
