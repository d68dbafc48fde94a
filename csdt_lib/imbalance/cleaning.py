"""Remove the rows that lie among another class, by imbalanced-learn's rules."""

from collections.abc import Callable

import numpy as np
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks

from csdt_lib.imbalance.by_number import KnownNeighbours, picked
from csdt_lib.imbalance.neighbours import nearest_rows, nearest_strangers, points_of
from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.resizing import resized
from csdt_lib.imbalance.sampler import Pool
from csdt_lib.imbalance.searching import Points
from csdt_lib.tables.columns import Flags, Integers

ENN_NEIGHBOURS = 3
MAX_ROWS_TO_CLEAN_WHOLE = 20_000  # a larger table is also undersampled as it is grown

# From the rows' points and classes, and the classes that may lose rows, to the rows that stay.
Rule = Callable[[Points, Integers, list[int]], Flags]


def cleaned(pool: Pool, rule: Rule) -> Plan:
    """Every class but the smallest."""
    return _by_rule(pool, pool.everything, rule, pool.sizes > pool.sizes.min())


def grown_and_cleaned(pool: Pool, rule: Rule) -> Plan:
    """Every class, after SMOTE."""
    grown = resized(pool, grown_share=1 if len(pool.codes) <= MAX_ROWS_TO_CLEAN_WHOLE else 0.5)
    return _by_rule(pool, grown, rule, pool.sizes > 0)


def outside_tomek_links(points: Points, codes: Integers, targets: list[int]) -> Flags:
    """A link has an end outside the commonest class, so only those rows need start a search."""
    nearest, others = np.arange(len(codes)), np.flatnonzero(codes != np.bincount(codes).argmax())
    nearest[others] = nearest_rows(points, 1, others)[:, 0]
    if len(ends := np.setdiff1d(nearest[others], others)):
        nearest[ends] = nearest_rows(points, 1, ends)[:, 0]
    return np.asarray(~TomekLinks.is_tomek(codes.tolist(), nearest, targets))


def among_classmates(points: Points, codes: Integers, targets: list[int]) -> Flags:
    """One neighbour of another class is enough to remove a row, so no more are looked for."""
    nearest = np.arange(len(codes))
    for code in targets:
        nearest[codes == code] = nearest_strangers(points, codes, code, ENN_NEIGHBOURS)
    neighbours = KnownNeighbours(nearest[:, None])
    editor = EditedNearestNeighbours(sampling_strategy=targets, n_neighbors=neighbours)
    return np.bincount(picked(editor, codes), minlength=len(codes)) > 0


def _by_rule(pool: Pool, plan: Plan, rule: Rule, is_target: Flags) -> Plan:
    if not is_target.any():
        return plan
    points, codes = points_of(plan.table(pool.features, ())), pool.codes[plan.parent]
    kept = rule(points, codes, np.flatnonzero(is_target).tolist())
    wiped_out = np.bincount(codes, kept) == 0
    return plan.only(np.flatnonzero(kept | wiped_out[codes]))
