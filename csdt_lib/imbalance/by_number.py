"""imbalanced-learn's samplers, asked about row numbers.

They take neither text nor nulls, and most do not say where their rows came from. So they are given
no cells, and neighbours that were found beforehand. They are entered below `fit_resample`, whose
checks of labels that we have just coded take longer than the sampling.
"""

from typing import Any, NamedTuple

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import EditedNearestNeighbours

from csdt_lib.tables.columns import Floats, Integers


class Mixtures(NamedTuple):
    """Each new row lies `steps` of the way from one of `rows` to its neighbour."""

    rows: Integers
    neighbours: Integers
    steps: Floats


def picked(sampler: Any, codes: Integers, counts: dict[int, int]) -> Integers:
    """The rows that a sampler picks, given how many of each class it is to add or to keep."""
    sampler.sampling_strategy_ = counts
    sampler._fit_resample(np.arange(len(codes))[:, None], codes)
    return np.asarray(sampler.sample_indices_)


class DrawsFromRanges(np.random.RandomState):
    """The usual draws for undersampling, without first copying a `range` number by number."""

    def choice(self, rows: range, size: int, replace: bool) -> Integers:  # type: ignore[override]
        return super().choice(len(rows), size, replace)


class Smote(SMOTE):  # type: ignore[misc]
    def mixtures(self, nearest: Integers, count: int) -> Mixtures:
        made: Mixtures = self._make_samples(None, np.int8, 1, None, nearest, count)[0]
        return made

    def _generate_samples(self, *arguments: Any) -> Mixtures:
        _, _, nearest, rows, ranks, steps, *_ = arguments
        return Mixtures(rows, nearest[rows, ranks], steps[:, 0])


class Editor(EditedNearestNeighbours):  # type: ignore[misc]
    def __init__(self, nearest: Integers) -> None:
        super().__init__()
        self.nn_ = _KnownNeighbours(nearest)

    def _validate_estimator(self) -> None:
        """This would make an index of neighbours."""


class _KnownNeighbours(NamedTuple):
    nearest: Integers

    def fit(self, rows: Integers) -> None:
        pass

    def kneighbors(self, rows: Integers, return_distance: bool) -> Integers:
        """Each row is expected to come first among its own neighbours."""
        return np.column_stack([rows, self.nearest[rows[:, 0]]])
