"""imbalanced-learn's samplers, asked about rows by their numbers.

They take neither text nor nulls, and would copy every cell. So each row stands for itself, and
its neighbours are found beforehand.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from imblearn.over_sampling import SMOTE
from scipy import sparse
from sklearn.base import BaseEstimator

from csdt_lib.tables.columns import Floats, Integers


class Mixtures(NamedTuple):
    """Each new row lies `steps`, at most half, of the way from its parent to its partner."""

    parents: Integers
    partners: Integers
    steps: Floats


class KnownNeighbours(BaseEstimator):  # type: ignore[misc]
    """The neighbours object that a sampler takes, for rows whose `nearest` are known.

    A row is given by its number, or as that row of the sparse identity matrix.
    """

    def __init__(self, nearest: Integers, n_jobs: int | None = None) -> None:
        self.nearest = nearest
        self.n_jobs = n_jobs  # a cleaning sampler passes its own on

    def fit(self, rows: Any) -> Self:
        return self

    def kneighbors(self, rows: Any, return_distance: bool) -> Integers:
        """As in scikit-learn, each row comes first among its own. Samplers ask for no distance."""
        numbers = rows.indices if sparse.issparse(rows) else rows[:, 0]
        return np.column_stack([numbers, self.nearest[numbers]])

    def kneighbors_graph(self, rows: Any) -> Any:
        """A neighbours object must have this, though neither SMOTE nor ENN calls it."""
        identity = sparse.identity(len(self.nearest), format="csr")
        return sum(identity[numbers] for numbers in self.kneighbors(rows, False).T)


def picked(sampler: Any, codes: Integers) -> Integers:
    """The rows that a sampler picks, given each row's class."""
    sampler.fit_resample(np.arange(len(codes))[:, None], codes)
    return np.asarray(sampler.sample_indices_)


def smote_mixtures(nearest: Integers, wanted: int, seed: int) -> Mixtures:
    """The rows that SMOTE adds to bring a class, whose rows have these `nearest`, to `wanted`.

    It does not say where they came from. But given the identity matrix, each holds the shares of
    its two ends. A last row stands for the other classes, which SMOTE needs and never looks at.
    """
    classes = np.append(np.ones(len(nearest), np.uint8), np.uint8(0))
    smote = SMOTE(
        sampling_strategy={1: wanted}, k_neighbors=KnownNeighbours(nearest), random_state=seed
    )
    mixed, _ = smote.fit_resample(sparse.identity(len(classes), format="csr"), classes)
    first, last = mixed.indptr[len(classes) : -1], mixed.indptr[len(classes) + 1 :] - 1
    near = np.where(mixed.data[first] >= mixed.data[last], first, last)
    return Mixtures(mixed.indices[near], mixed.indices[first + last - near], 1 - mixed.data[near])
