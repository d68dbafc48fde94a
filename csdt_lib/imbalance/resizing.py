"""Grow the rare classes and shrink the common ones, through imbalanced-learn."""

from typing import Any

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler

from csdt_lib.imbalance.by_number import picked, smote_mixtures
from csdt_lib.imbalance.neighbours import nearest_rows, points_of
from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.sampler import Pool
from csdt_lib.tables.columns import Integers

# Past this, undersampling leaves too few rows to estimate a small risk, and SMOTE only adds time.
MAX_FACTOR = 10
SMOTE_NEIGHBOURS = 5


def _wanted_sizes(pool: Pool, grown_share: float) -> Integers:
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
    sizes, wanted = pool.sizes, _wanted_sizes(pool, grown_share)
    shrunk = _drawn(pool, RandomUnderSampler, wanted, np.flatnonzero(wanted < sizes))
    growing = np.flatnonzero((wanted > sizes) & (sizes > 1))  # a lone row has none to mix with
    return shrunk.followed_by(_smote(pool, code, wanted[code]) for code in growing.tolist())


def repeated(pool: Pool) -> Plan:
    """Classes grow by copies of their rows."""
    wanted = _wanted_sizes(pool, grown_share=1)
    return _drawn(pool, RandomOverSampler, wanted, np.flatnonzero(wanted > pool.sizes))


def _drawn(pool: Pool, kind: Any, wanted: Integers, changing: Integers) -> Plan:
    """By a kind of sampler that only picks rows."""
    if not len(changing):
        return pool.everything
    strategy = {code: wanted[code] for code in changing.tolist()}
    sampler = kind(sampling_strategy=strategy, random_state=pool.seed)
    copies = np.bincount(picked(sampler, pool.codes))
    rows = np.flatnonzero(copies > 0)
    return Plan.keeping(rows)._replace(times=copies[rows].astype(np.float64))


def _smote(pool: Pool, code: int, wanted: int) -> Plan:
    rare = np.flatnonzero(pool.codes == code)
    nearest = nearest_rows(points_of(pool.features.take(rare)), SMOTE_NEIGHBOURS)
    parents, partners, steps = smote_mixtures(nearest, wanted, pool.seed)
    return Plan(rare[parents], rare[partners], steps, np.ones(len(steps)))
