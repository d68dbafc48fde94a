"""Over-, under- and hybrid sampling through imbalanced-learn, which is slow to import."""

from typing import Any, Self

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator

from csdt_lib.imbalance.neighbours import nearest_rows
from csdt_lib.imbalance.plan import Plan
from csdt_lib.settings.preparation import Imbalance
from csdt_lib.tables.columns import Flags

# Past this, undersampling leaves too few rows to estimate a small risk, and SMOTE only adds time.
MAX_FACTOR = 10

# How much of the gap between the classes, on a log scale, is closed by growing the rare one.
_OVERSAMPLED_SHARE = {"over": 1.0, "hybrid": 0.5, "under": 0.0}


def plan_resampling(features: pd.DataFrame, actual: Flags, method: Imbalance, seed: int) -> Plan:
    """Move the classes towards equal size. `features` are the columns that define nearness."""
    rare = actual if actual.mean() <= 0.5 else ~actual
    n_rare, n_common = int(rare.sum()), int((~rare).sum())
    gap, share = n_common / n_rare, _OVERSAMPLED_SHARE[method]
    n_synthetic = round(n_rare * min(gap**share, MAX_FACTOR)) - n_rare
    n_common_kept = round(n_common / min(gap ** (1 - share), MAX_FACTOR))

    plan = Plan.keeping(_undersample(rare, n_common_kept, seed))
    if n_synthetic and n_rare > 1:  # A lone row has no neighbour to mix with.
        plan = plan.followed_by(_smote(features, np.flatnonzero(rare), n_synthetic, seed))
    return plan


def _undersample(rare: Flags, n_common_kept: int, seed: int) -> NDArray[np.intp]:
    sampler = RandomUnderSampler(sampling_strategy={0: n_common_kept}, random_state=seed)
    kept, _ = sampler.fit_resample(np.arange(len(rare))[:, None], rare.astype(np.int8))
    return np.sort(kept[:, 0])


def _smote(features: pd.DataFrame, rare: NDArray[np.intp], n_synthetic: int, seed: int) -> Plan:
    """SMOTE takes neither text nor nulls, and does not say which rows it mixed.

    So it is given the identity matrix: each row that it makes then holds the shares of its two
    ends. The matrix's last row stands in for the common class, which SMOTE never looks at.
    """
    smote = SMOTE(
        sampling_strategy={1: len(rare) + n_synthetic},
        k_neighbors=_KnownNeighbours(nearest_rows(features.take(rare))),
        random_state=seed,
    )
    classes = np.append(np.ones(len(rare), np.int8), 0)
    mixed, _ = smote.fit_resample(sparse.identity(len(classes), format="csr"), classes)
    shares = mixed[len(classes) :]

    first, last = shares.indptr[:-1], shares.indptr[1:] - 1
    first_is_nearer = shares.data[first] >= shares.data[last]
    near, far = np.where(first_is_nearer, first, last), np.where(first_is_nearer, last, first)
    return Plan(rare[shares.indices[near]], rare[shares.indices[far]], 1 - shares.data[near])


class _KnownNeighbours(BaseEstimator):  # type: ignore[misc]
    """Neighbours found beforehand, behind the interface that SMOTE's `k_neighbors` asks for."""

    def __init__(self, nearest: NDArray[np.intp]) -> None:
        self.nearest = nearest

    def fit(self, rows: Any) -> Self:
        return self

    def kneighbors(self, rows: Any, return_distance: bool) -> NDArray[np.intp]:
        """SMOTE expects each row to come first among its own neighbours."""
        return np.column_stack([np.arange(len(self.nearest)), self.nearest])

    kneighbors_graph = kneighbors  # SMOTE checks that this exists, and never calls it.
