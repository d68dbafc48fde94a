"""Which levels of a text column go down one branch together."""

import math

from csdt_lib.engine.classic.candidates import (
    GROUPED,
    IN_ORDER_OF_COST,
    IN_ORDER_OF_RISK,
    MAX_SUBSET_LEVELS,
    NO_GAIN,
    ROUNDING,
    Bench,
    Search,
    best_left,
    best_prefix,
    impurity_of,
    tie_of,
)
from csdt_lib.engine.compiling import inner
from csdt_lib.engine.elementary import x_log_x
from csdt_lib.tables.columns import Floats, Integers

MIN_LEVELS_TO_GROUP = 4


@inner
def halve_levels(sums: Floats, search: Search, bench: Bench, branches: Integers) -> float:
    """Two groups. With two classes, entropy and Gini are sure to find theirs in order of risk."""
    count, is_ordered = len(sums), search.n_classes == 2 and search.subsets == IN_ORDER_OF_RISK
    if count <= MAX_SUBSET_LEVELS and not is_ordered:
        return _best_subset(sums, search, bench, branches)
    if search.n_classes == 2:
        _order_by_risk(sums, search, bench)
    else:
        _order_greedily(sums, search, bench)
    gain, last, _ = best_prefix(sums, count, search.min_rows, search, bench)
    for k in range(count):
        branches[bench.order[k]] = k > last
    return gain


@inner
def merge_levels(
    sums: Floats, unknown: float, search: Search, bench: Bench, branches: Integers
) -> float:
    """A branch for each level; or C5.0's groups, the best met while merging the likest two."""
    count, parts, group_of = len(sums), bench.parts, bench.order
    for level in range(count):
        group_of[level] = level
        for stat in range(sums.shape[1]):
            parts[stat, level] = sums[level, stat]
    gain = impurity_of(bench.total, search, bench)
    for level in range(count):
        bench.gains[level] = impurity_of(sums[level], search, bench)
        gain -= bench.gains[level]
    fewest = 2 if search.branching == GROUPED and count >= MIN_LEVELS_TO_GROUP else count
    for level in range(count if fewest < count else 0):
        _price_mergers(level, level + 1, count, search, bench)
    best_gain, best_score = NO_GAIN, NO_GAIN
    for n_groups in range(count, fewest - 1, -1):
        if n_groups < count:
            gain -= _merge_likest(count, search, bench)
        net = gain - bench.log_partitions[count, n_groups]
        score = _score(net, unknown, count, search, bench)
        if score > best_score + ROUNDING:
            best_gain, best_score = net, score
            for level in range(count):
                branches[level] = group_of[level]
    return best_gain


@inner
def _best_subset(sums: Floats, search: Search, bench: Bench, branches: Integers) -> float:
    """Candidate k sends left the levels whose bits are set in k + 1. The last always goes right."""
    count = 0
    for level in range(len(sums) - 1):
        for stat in range(sums.shape[1]):
            bench.parts[stat, count] = sums[level, stat]
            for k in range(count):
                bench.parts[stat, count + 1 + k] = bench.parts[stat, k] + sums[level, stat]
        count = 2 * count + 1
    gain, best, _ = best_left(count, search.min_rows, search, bench)
    for level in range(len(sums)):
        branches[level] = 1 - ((best + 1) >> level & 1)
    return gain


@inner
def _order_by_risk(sums: Floats, search: Search, bench: Bench) -> None:
    keys, order = bench.gains, bench.order
    for level in range(len(sums)):
        key = sums[level, 2] / sums[level, 1] if sums[level, 1] > 0 else 0.0
        if search.subsets == IN_ORDER_OF_COST:
            key = (sums[level, search.first] - sums[level, search.first + 1]) / sums[level, 0]
        at = level
        while at > 0 and keys[at - 1] > key:
            keys[at], order[at] = keys[at - 1], order[at - 1]
            at -= 1
        keys[at], order[at] = key, level


@inner
def _order_greedily(sums: Floats, search: Search, bench: Bench) -> None:
    """Each next level is the one that gains most by joining those before it."""
    count, order, parts = len(sums), bench.order, bench.parts
    for level in range(count):
        order[level] = level
    for done in range(count - 1):
        for stat in range(sums.shape[1]):
            joined = 0.0
            for k in range(done):
                joined += sums[order[k], stat]
            for k in range(done, count):
                parts[stat, k - done] = joined + sums[order[k], stat]
        best = done + best_left(count - done, 0.0, search, bench)[1]
        order[done], order[best] = order[best], order[done]


@inner
def _merge_likest(count: int, search: Search, bench: Bench) -> float:
    """A group is known by its first level. Returns the gain that the merger loses."""
    group_of, least, kept, gone, tie = bench.order, math.inf, 0, 0, tie_of(search, bench)
    for first in range(count):
        for second in range(first + 1, count if group_of[first] == first else 0):
            if group_of[second] == second and bench.losses[first, second] < least - tie:
                least, kept, gone = bench.losses[first, second], first, second
    for level in range(count):
        if group_of[level] == gone:
            group_of[level] = kept
    for stat in range(len(bench.total)):
        bench.parts[stat, kept] += bench.parts[stat, gone]
    bench.gains[kept] += bench.gains[gone] + least
    _price_mergers(kept, 0 * kept, count, search, bench)
    return least


@inner
def _price_mergers(group: int, start: int, count: int, search: Search, bench: Bench) -> None:
    for other in range(start, count):
        if bench.order[other] == other:
            for stat in range(len(bench.total)):
                bench.parts[stat, count] = bench.parts[stat, group] + bench.parts[stat, other]
            merged = impurity_of(bench.parts[:, count], search, bench)
            loss = merged - bench.gains[group] - bench.gains[other]
            bench.losses[group, other] = bench.losses[other, group] = loss


@inner
def _score(gain: float, unknown: float, count: int, search: Search, bench: Bench) -> float:
    large, spread = 0, x_log_x(bench.total[1] + unknown) - x_log_x(unknown)
    for group in range(count):
        if bench.order[group] == group:
            large += bench.parts[0, group] >= search.min_rows - ROUNDING * bench.total[0]
            spread -= x_log_x(bench.parts[1, group])
    if large < 2:
        return NO_GAIN
    return gain / spread if search.by_ratio and spread > 0 else gain
