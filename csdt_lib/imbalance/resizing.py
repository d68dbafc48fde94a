"""Grow the rare classes and shrink the common ones, through imbalanced-learn."""

from typing import Any

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler

from csdt_lib.imbalance.by_number import DrawsFromRanges, Smote, picked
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
    kept = {code: wanted[code] for code in np.flatnonzero(wanted < sizes).tolist()}
    plan = _drawn(pool, RandomUnderSampler(random_state=DrawsFromRanges(pool.seed)), kept)
    # A lone row has no neighbour to mix with.
    for code in np.flatnonzero((wanted > sizes) & (sizes > 1)):
        plan = plan.followed_by(_smote(pool, np.flatnonzero(pool.codes == code), wanted[code]))
    return plan


def repeated(pool: Pool) -> Plan:
    """Classes grow by copies of their rows."""
    added = _wanted_sizes(pool, grown_share=1) - pool.sizes
    counts = {code: count for code, count in enumerate(added) if count}
    return _drawn(pool, RandomOverSampler(random_state=pool.seed), counts)


def _drawn(pool: Pool, sampler: Any, counts: dict[int, int]) -> Plan:
    """By one of imbalanced-learn's samplers that only picks rows."""
    if not counts:
        return pool.everything
    copies = np.bincount(picked(sampler, pool.codes, counts))
    rows = np.flatnonzero(copies > 0)
    return Plan.keeping(rows)._replace(times=copies[rows].astype(np.float64))


def _smote(pool: Pool, rare: Integers, wanted: int) -> Plan:
    nearest = nearest_rows(points_of(pool.features.take(rare)), SMOTE_NEIGHBOURS)
    starts, ends, steps = Smote(random_state=pool.seed).mixtures(nearest, wanted - len(rare))
    parents = np.where(steps <= 0.5, starts, ends)
    partners = starts + ends - parents
    return Plan(rare[parents], rare[partners], np.minimum(steps, 1 - steps), np.ones(len(steps)))
