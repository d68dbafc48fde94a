"""CHAID: merge the levels that the classes cannot tell apart, then take the most significant."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.classic.candidates import log_partitions
from csdt_lib.engine.classic.hunt import Division
from csdt_lib.engine.classic.nodes import SHARED
from csdt_lib.engine.classic.significance import chi_square_log_p, class_masses
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.tables.columns import Flags, Floats, Integers

LOG_ALPHA = math.log(0.05)
N_QUANTILES = 10
_TIE = 1e-9


class _Desk(NamedTuple):
    """One column's levels while they merge. A group is known by its last level."""

    table: Floats
    group_of: Integers
    alike: Floats  # the log p of each pair of groups
    pair: Floats
    lines: Floats


@dataclass
class Chaid:
    is_text: Flags
    n_classes: int
    min_rows: float
    _deciles: Floats = field(init=False)  # of each column, at the root

    def __call__(self, tally: Tally, path: tuple[int, ...]) -> Division | None:
        if not path:
            self._deciles = np.array([_deciles(tally, each) for each in range(len(self.is_text))])
        masses = class_masses(tally.sums[: tally.starts[-1]], self.n_classes)
        branches, log_ps = np.empty(len(masses), np.int64), np.empty(len(self.is_text))
        desk = _Desk(
            np.empty((BIN_LIMIT, self.n_classes)),
            np.empty(BIN_LIMIT, np.int64),
            np.empty((BIN_LIMIT, BIN_LIMIT)),
            np.empty((2, self.n_classes)),
            np.empty(BIN_LIMIT),
        )
        given = tally, masses, self.is_text, self._deciles, float(self.min_rows), log_partitions()
        _offer(*given, desk, branches, log_ps)
        best = int(log_ps.round(9).argmin())
        if log_ps[best] > LOG_ALPHA:
            return None
        return Division(best, branches[tally.entries(best)], keeps_unseen=True)


def _deciles(tally: Tally, column: int) -> Floats:
    """A column of up to ten values keeps them all."""
    keys, sizes = tally.keys[tally.entries(column)][1:], tally.sums[tally.entries(column), 0][1:]
    if len(keys) > N_QUANTILES:
        reach = np.cumsum(sizes)
        keys = keys[
            reach.searchsorted(reach[-1] * (np.arange(1, N_QUANTILES) / N_QUANTILES - 1e-12))
        ]
    return np.pad(keys, (0, N_QUANTILES + 1 - len(keys)), constant_values=np.inf)


@kernel
def _offer(
    tally: Tally,
    masses: Floats,
    is_text: Flags,
    deciles: Floats,
    min_rows: float,
    log_groupings: Floats,
    desk: _Desk,
    branches: Integers,
    log_ps: Floats,
) -> None:
    """Each column's groups, and their log p with Bonferroni's adjustment."""
    for column in range(len(is_text)):
        start, stop, is_ordered = (
            tally.starts[column],
            tally.starts[column + 1],
            not is_text[column],
        )
        has_missing, count, decile = tally.sums[start, 0] > 0, 0, 0
        branches[start] = SHARED
        for entry in range(start + (not has_missing), stop):
            is_new = not is_ordered or entry <= start + 1
            while is_ordered and entry > start and tally.keys[entry] > deciles[column, decile]:
                decile, is_new = decile + 1, True
            count += is_new
            branches[entry] = count - 1
            for each in range(masses.shape[1]):
                before = 0.0 if is_new else desk.table[count - 1, each]
                desk.table[count - 1, each] = before + masses[entry, each]
        floats = is_ordered and has_missing  # an ordered column's missing level may join any group
        n_groups = _merge(count, is_ordered, floats, min_rows, desk)
        for entry in range(start + (not has_missing), stop):
            branches[entry] = desk.group_of[branches[entry]]
        log_ps[column] = 0.0
        if n_groups > 1:
            ways = (
                _log_ways(count, n_groups, floats) if is_ordered else log_groupings[count, n_groups]
            )
            log_ps[column] = chi_square_log_p(desk.table[:count], desk.lines) + ways


@inner
def _merge(count: int, is_ordered: bool, floats: bool, min_rows: float, desk: _Desk) -> int:
    """How many groups are left. One too small for a branch joins its likest, however unlike."""
    for level in range(count):
        desk.group_of[level] = level
        _compare(level, level, desk)
    for n_groups in range(count, 1, -1):
        gone, kept = _likest(count, is_ordered, floats, math.inf, desk)
        if desk.alike[gone, kept] <= LOG_ALPHA:
            gone, kept = _likest(count, is_ordered, floats, min_rows - _TIE, desk)
        if gone == kept:
            return n_groups
        for level in range(count):
            desk.group_of[level] = kept if desk.group_of[level] == gone else desk.group_of[level]
        for each in range(desk.table.shape[1]):
            desk.table[kept, each] += desk.table[gone, each]
            desk.table[gone, each] = 0.0
        _compare(kept, count, desk)
    return 1


@inner
def _likest(
    count: int, is_ordered: bool, floats: bool, below: float, desk: _Desk
) -> tuple[int, int]:
    """Of the pairs that may merge, and of which one has fewer rows than `below`."""
    best, gone, kept = -math.inf, 0, 0
    for first in range(count):
        for second in range(first + 1, count if desk.group_of[first] == first else 0):
            if desk.group_of[second] != second:
                continue
            is_likelier = desk.alike[first, second] > best + _TIE
            if is_likelier and min(_size(first, desk), _size(second, desk)) < below:
                best, gone, kept = desk.alike[first, second], first, second
            if is_ordered and not (floats and first == 0):
                break
    return gone, kept


@inner
def _compare(group: int, count: int, desk: _Desk) -> None:
    for other in range(count):
        if desk.group_of[other] == other:
            for each in range(desk.table.shape[1]):
                desk.pair[0, each], desk.pair[1, each] = (
                    desk.table[group, each],
                    desk.table[other, each],
                )
            desk.alike[group, other] = desk.alike[other, group] = chi_square_log_p(
                desk.pair, desk.lines
            )


@inner
def _size(group: int, desk: _Desk) -> float:
    size = 0.0
    for each in range(desk.table.shape[1]):
        size += desk.table[group, each]
    return size


@inner
def _log_ways(levels: int, groups: int, floats: bool) -> float:
    """In how many ways ordered levels could have made this many groups."""
    if not floats:
        return math.log(_choose(levels - 1, groups - 1))
    return math.log(_choose(levels - 2, groups - 2) + groups * _choose(levels - 2, groups - 1))


@inner
def _choose(count: int, taken: int) -> float:
    ways = 1.0
    for step in range(taken):
        ways = ways * (count - step) / (step + 1)
    return ways
