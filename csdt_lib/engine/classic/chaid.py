"""CHAID: merge the levels that the classes cannot tell apart, then take the most significant."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import chdtrc

from csdt_lib.engine.classic.candidates import log_partitions
from csdt_lib.engine.classic.hunt import Division
from csdt_lib.engine.classic.nodes import SHARED
from csdt_lib.engine.classic.significance import chi_square, chi_square_log_p, class_masses
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.tables.columns import Flags, Floats, Integers

ALPHA = 0.05
N_QUANTILES = 10


@dataclass
class Chaid:
    is_text: Flags
    n_classes: int
    min_rows: float
    _deciles: list[Floats] = field(default_factory=list)  # of each column, at the root

    def __call__(self, tally: Tally, path: tuple[int, ...]) -> Division | None:
        columns = range(len(self.is_text))
        if not path:
            self._deciles = [_deciles(tally, column) for column in columns]
        log_ps, divisions = zip(*(self._offer(tally, each) for each in columns), strict=True)
        best = int(np.round(log_ps, 9).argmin())
        return divisions[best] if log_ps[best] <= math.log(ALPHA) else None

    def _offer(self, tally: Tally, column: int) -> tuple[float, Division]:
        """The adjusted log p of the column's merged levels."""
        keys, sums = tally.keys[tally.entries(column)], tally.sums[tally.entries(column)]
        is_ordered, first = not self.is_text[column], int(sums[0, 0] == 0)
        names = self._deciles[column].searchsorted(keys) if is_ordered else np.arange(len(keys))
        names[0] = -1
        _, level_of = np.unique(names[first:], return_inverse=True)
        table = _added(class_masses(sums[first:], self.n_classes), level_of)
        floats = is_ordered and not first  # an ordered column's missing level may join any group
        group_of = _merged(table, is_ordered, floats, self.min_rows)
        groups = _added(table, np.unique(group_of, return_inverse=True)[1])
        log_p = 0.0
        if len(groups) > 1:
            log_p = chi_square_log_p(groups) + _log_ways(
                len(table), len(groups), is_ordered, floats
            )
        branches = np.concatenate([[SHARED][:first], group_of[level_of]]).astype(np.intp)
        return log_p, Division(column, branches, keeps_unseen=True)


def _deciles(tally: Tally, column: int) -> Floats:
    keys, sizes = tally.keys[tally.entries(column)][1:], tally.sums[tally.entries(column), 0][1:]
    if len(keys) <= N_QUANTILES:
        return keys.copy()
    reach = np.cumsum(sizes)
    tenths = reach[-1] * (np.arange(1, N_QUANTILES) / N_QUANTILES - 1e-12)
    return np.unique(keys[reach.searchsorted(tenths)])


def _added(table: Floats, groups: Integers) -> Floats:
    sums = np.zeros((groups.max() + 1, table.shape[1]))
    np.add.at(sums, groups, table)
    return sums


def _merged(table: Floats, is_ordered: bool, floats: bool, min_rows: float) -> Integers:
    """Each level's group. A group too small for a branch joins its likest, however unlike."""
    table, group_of = table.copy(), np.arange(len(table))
    alike = _likeness(table[:, None], table)
    while len(live := np.unique(group_of)) > 1:
        allowed = live[:, None] < live
        if is_ordered:
            is_free = (live == 0) & floats
            allowed &= np.eye(len(live), k=1, dtype=bool) | is_free[:, None]
        p_values = np.where(allowed, alike[np.ix_(live, live)], -1)
        if p_values.max() <= ALPHA:
            is_small = table[live].sum(axis=1) < min_rows - 1e-9
            if not is_small.any():
                break
            p_values[~(is_small[:, None] | is_small)] = -1
        gone, kept = live[list(divmod(int(p_values.round(12).argmax()), len(live)))]
        group_of[group_of == gone] = kept
        table[kept] += table[gone]
        alike[kept] = alike[:, kept] = _likeness(table[kept], table)
    return group_of


def _likeness(first: Floats, second: Floats) -> Floats:
    statistic, freedom = chi_square(np.stack(np.broadcast_arrays(first, second), axis=-2))
    return np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), statistic), 1.0)


def _log_ways(levels: int, groups: int, is_ordered: bool, floats: bool) -> float:
    """Bonferroni's factor: in how many ways the levels could have made this many groups."""
    if not is_ordered:
        return float(log_partitions()[levels, groups])
    if not floats:
        return math.log(math.comb(levels - 1, groups - 1))
    return math.log(math.comb(levels - 2, groups - 2) + groups * math.comb(levels - 2, groups - 1))
