"""The samplers, through imbalanced-learn, which is slow to import.

Its samplers take neither text nor nulls, and most do not say where their rows came from. So they
are given row numbers, and neighbours that were found beforehand.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import EditedNearestNeighbours, RandomUnderSampler, TomekLinks
from scipy import sparse
from sklearn.base import BaseEstimator

from csdt_lib.imbalance.neighbours import nearest_rows, neighbours_on_borders, points_of
from csdt_lib.imbalance.plan import Plan
from csdt_lib.settings.preparation import Imbalance
from csdt_lib.tables.columns import Integers

# Past this, undersampling leaves too few rows to estimate a small risk, and SMOTE only adds time.
MAX_FACTOR = 10
SMOTE_NEIGHBOURS = 5
ENN_NEIGHBOURS = 3
MAX_ROWS_TO_CLEAN_WHOLE = 20_000  # a larger table is also undersampled before a hybrid cleans it

# How much of the gap between the classes, on a log scale, is closed by growing the rare ones.
_GROWN_SHARE = {"over": 1.0, "smote": 1.0, "hybrid": 0.5, "under": 0.0}


class Sampler(NamedTuple):
    features: pd.DataFrame  # the columns that define nearness
    codes: Integers
    ratio: float | None
    seed: int

    def plan(self, method: Imbalance) -> Plan:
        everything = Plan.keeping(np.arange(len(self.codes)))
        sizes = np.bincount(self.codes)
        if method in ("tomek", "enn"):
            return self._cleaned(everything, method, np.flatnonzero(sizes > sizes.min()))
        if method in ("smote_tomek", "smote_enn"):
            grown = self.plan("smote" if sizes.sum() <= MAX_ROWS_TO_CLEAN_WHOLE else "hybrid")
            return self._cleaned(grown, method.removeprefix("smote_"), np.arange(len(sizes)))

        wanted = class_sizes(sizes, _GROWN_SHARE[method], self.ratio)
        if method == "over":
            return self._drawn(RandomOverSampler, wanted)
        plan = self._drawn(RandomUnderSampler, np.minimum(wanted, sizes))
        # A lone row has no neighbour to mix with.
        for code in np.flatnonzero((wanted > sizes) & (sizes > 1)):
            plan = plan.followed_by(self._smote(np.flatnonzero(self.codes == code), wanted[code]))
        return plan

    def _drawn(self, kind: Any, wanted: Integers) -> Plan:
        sampler = kind(sampling_strategy=dict(enumerate(wanted)), random_state=self.seed)
        sampler.fit_resample(_row_numbers(self.codes), self.codes)
        rows, copies = np.unique(sampler.sample_indices_, return_counts=True)
        return Plan.keeping(rows)._replace(times=copies.astype(np.float64))

    def _smote(self, rare: Integers, wanted: int) -> Plan:
        """Given the identity matrix, each row that SMOTE makes holds the shares of its two ends.

        The matrix's last row stands in for the other classes, which SMOTE never looks at.
        """
        nearest = nearest_rows(points_of(self.features.take(rare)), SMOTE_NEIGHBOURS)
        smote = SMOTE(
            sampling_strategy={1: wanted}, k_neighbors=_Known(nearest), random_state=self.seed
        )
        classes = np.append(np.ones(len(rare), np.int8), 0)
        mixed, _ = smote.fit_resample(sparse.identity(len(classes), format="csr"), classes)
        shares = mixed[len(classes) :]

        first, last = shares.indptr[:-1], shares.indptr[1:] - 1
        first_is_nearer = shares.data[first] >= shares.data[last]
        near, far = np.where(first_is_nearer, first, last), np.where(first_is_nearer, last, first)
        parents, partners = rare[shares.indices[near]], rare[shares.indices[far]]
        return Plan.keeping(parents)._replace(partner=partners, step=1 - shares.data[near])

    def _cleaned(self, plan: Plan, rule: str, targets: Integers) -> Plan:
        """Without the rows of the target classes that lie among another class."""
        points, codes = points_of(plan.table(self.features, ())), self.codes[plan.parent]
        if rule == "tomek":
            nearest = neighbours_on_borders(points, codes, 1)[:, 0]
            kept = ~TomekLinks.is_tomek(codes.tolist(), nearest, targets.tolist())
        else:
            known = _Known(neighbours_on_borders(points, codes, ENN_NEIGHBOURS), by_number=True)
            editor = EditedNearestNeighbours(sampling_strategy=targets.tolist(), n_neighbors=known)
            editor.fit_resample(_row_numbers(codes), codes)
            kept = np.isin(np.arange(len(codes)), editor.sample_indices_)
        wiped_out = np.bincount(codes, kept) == 0
        return plan.only(np.flatnonzero(kept | wiped_out[codes]))


def class_sizes(sizes: Integers, grown_share: float, ratio: float | None) -> Integers:
    """The rows wanted of each class. Without a `ratio`: equal, as far as `MAX_FACTOR` allows."""
    gap = max(1.0, (ratio or 1) * sizes.max() / sizes.min())
    wanted = sizes.clip(sizes.min() * gap**grown_share, sizes.max() / gap ** (1 - grown_share))
    if ratio is None:
        wanted = wanted.clip(sizes / MAX_FACTOR, sizes * MAX_FACTOR)
    return np.asarray(wanted.round(), np.intp)


def _row_numbers(codes: Integers) -> Integers:
    return np.arange(len(codes))[:, None]


class _Known(BaseEstimator):  # type: ignore[misc]
    """Neighbours found beforehand, behind the interface that imbalanced-learn asks for.

    SMOTE asks about all of its rows at once. ENN asks about some, `by_number`.
    """

    def __init__(self, nearest: Integers, by_number: bool = False, n_jobs: None = None) -> None:
        self.nearest = nearest
        self.by_number = by_number
        self.n_jobs = n_jobs  # ENN sets it

    def fit(self, rows: Any) -> Self:
        return self

    def kneighbors(self, rows: Any, return_distance: bool) -> Integers:
        """Each row is expected to come first among its own neighbours."""
        asked = rows[:, 0] if self.by_number else np.arange(len(self.nearest))
        return np.column_stack([asked, self.nearest[asked]])

    kneighbors_graph = kneighbors  # checked for, and never called
