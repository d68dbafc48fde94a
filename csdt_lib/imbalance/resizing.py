"""Grow the rare classes and shrink the common ones, through imbalanced-learn.

Its samplers take neither text nor nulls, and most do not say where their rows came from. So they
are given row numbers, and neighbours that were found beforehand.
"""

from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from scipy import sparse

from csdt_lib.imbalance.neighbours import KnownNeighbours, nearest_rows, points_of
from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.sampler import Pool
from csdt_lib.tables.columns import Integers

# Past this, undersampling leaves too few rows to estimate a small risk, and SMOTE only adds time.
MAX_FACTOR = 10
SMOTE_NEIGHBOURS = 5


def wanted_sizes(pool: Pool, grown_share: float) -> Integers:
    """The rows wanted of each class. Without a ratio: equal, as far as `MAX_FACTOR` allows.

    Growing the rare ones closes `grown_share` of the gap between the classes, on a log scale.
    """
    sizes = pool.sizes
    gap = max(1.0, (pool.ratio or 1) * sizes.max() / sizes.min())
    wanted = sizes.clip(sizes.min() * gap**grown_share, sizes.max() / gap ** (1 - grown_share))
    if pool.ratio is None:
        wanted = wanted.clip(sizes / MAX_FACTOR, sizes * MAX_FACTOR)
    return np.asarray(wanted.round(), np.intp)


def resized(pool: Pool, grown_share: float) -> Plan:
    """Classes shrink at random, and grow by SMOTE."""
    sizes, wanted, plan = pool.sizes, wanted_sizes(pool, grown_share), pool.everything
    if (wanted < sizes).any():
        plan = drawn(pool, RandomUnderSampler, np.minimum(wanted, sizes))
    # A lone row has no neighbour to mix with.
    for code in np.flatnonzero((wanted > sizes) & (sizes > 1)):
        plan = plan.followed_by(_smote(pool, np.flatnonzero(pool.codes == code), wanted[code]))
    return plan


def drawn(pool: Pool, kind: Any, wanted: Integers) -> Plan:
    """By one of imbalanced-learn's samplers that only picks rows."""
    sampler = kind(sampling_strategy=dict(enumerate(wanted)), random_state=pool.seed)
    sampler.fit_resample(np.arange(len(pool.codes))[:, None], pool.codes)
    copies = np.bincount(sampler.sample_indices_)
    rows = np.flatnonzero(copies)
    return Plan.keeping(rows)._replace(times=copies[rows].astype(np.float64))


def _smote(pool: Pool, rare: Integers, wanted: int) -> Plan:
    """Given the identity matrix, each row that SMOTE makes holds the shares of its two ends.

    The matrix's last row stands in for the other classes, which SMOTE never looks at.
    """
    known = KnownNeighbours(nearest_rows(points_of(pool.features.take(rare)), SMOTE_NEIGHBOURS))
    smote = SMOTE(sampling_strategy={1: wanted}, k_neighbors=known, random_state=pool.seed)
    classes = np.append(np.ones(len(rare), np.int8), 0)
    mixed, _ = smote.fit_resample(sparse.identity(len(classes), format="csr"), classes)
    shares = mixed[len(classes) :]

    first, last = shares.indptr[:-1], shares.indptr[1:] - 1
    first_is_nearer = shares.data[first] >= shares.data[last]
    near, far = np.where(first_is_nearer, first, last), np.where(first_is_nearer, last, first)
    parents, partners = rare[shares.indices[near]], rare[shares.indices[far]]
    return Plan.keeping(parents)._replace(partner=partners, step=1 - shares.data[near])
