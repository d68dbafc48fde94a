"""What the searches for a column's best test share: their settings, memory and scoring."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.compiling import inner
from csdt_lib.engine.criteria import Impurity, measure, split_gains
from csdt_lib.tables.columns import Floats, Integers

# How the levels of a text column become branches.
TWO_WAY, MULTIWAY, GROUPED = range(3)
# With two classes, where the best subset of levels is looked for. Only the first is sure to be.
IN_ORDER_OF_RISK, ANY_SUBSET, IN_ORDER_OF_COST = range(3)
MAX_SUBSET_LEVELS = 10
NO_GAIN = -math.inf
ROUNDING = 1e-10  # relative to the node


class Search(NamedTuple):
    """Statistic 0 counts rows, 1 is their mass, and then comes that of each class but the first."""

    criterion: int  # the address of its impurity
    first: int  # the criterion reads the statistics from `first` up to `stop`
    stop: int
    n_classes: int
    min_rows: float  # in two branches at least
    branching: int
    shares_missing: bool = False  # otherwise missing is one more value
    by_ratio: bool = False
    charges_cuts: bool = False
    subsets: int = ANY_SUBSET
    rows_per_cut_row: float = 0.0  # C5.0: each side of a cut needs one in this many of the rows

    def on_classes(self, impurity: Impurity) -> "Search":
        """By entropy or Gini, in place of a criterion that has statistics of its own."""
        stop = 1 + self.n_classes
        return self._replace(
            criterion=impurity.address, first=1, stop=stop, subsets=IN_ORDER_OF_RISK
        )


class Bench(NamedTuple):
    total: Floats
    parts: Floats  # a column of statistics for each candidate or group
    gains: Floats
    order: Integers
    losses: Floats  # of merging each pair of groups
    log_partitions: Floats
    single: Floats  # one column of statistics, and below them its impurity

    @classmethod
    def with_room(cls, n_stats: int, n_entries: int) -> "Bench":
        size = 2 * max(n_entries + 2, 2 ** (MAX_SUBSET_LEVELS - 1)) + 8
        parts, losses = np.empty((n_stats, size)), np.empty((BIN_LIMIT, BIN_LIMIT))
        total, order, single = (
            np.empty(n_stats),
            np.empty(size, np.int64),
            np.empty((n_stats + 1, 1)),
        )
        return cls(total, parts, np.empty(size), order, losses, log_partitions(), single)


@cache
def log_partitions() -> Floats:
    """The log of the number of ways to put c levels in g groups, at [c, g]."""
    table = np.full((BIN_LIMIT + 1, BIN_LIMIT + 1), -np.inf)
    table[0, 0] = 0
    log_groups = np.log(np.arange(1, BIN_LIMIT + 1))
    for levels in range(BIN_LIMIT):
        table[levels + 1, 1:] = np.logaddexp(table[levels, :-1], log_groups + table[levels, 1:])
    return table


@inner
def total_of(sums: Floats, bench: Bench) -> None:
    for stat in range(sums.shape[1]):
        total = 0.0
        for entry in range(len(sums)):
            total += sums[entry, stat]
        bench.total[stat] = total


@inner
def impurity_of(sums: Floats, search: Search, bench: Bench) -> float:
    for stat in range(len(sums)):
        bench.single[stat, 0] = sums[stat]
    measure(search.criterion, bench.single[search.first : search.stop], 1, 0.0, bench.single[-1])
    return float(bench.single[-1, 0])


@inner
def tie_of(search: Search, bench: Bench) -> float:
    return float(ROUNDING * max(bench.total[1], abs(bench.total[search.first])))


@inner
def best_prefix(
    sums: Floats, count: int, least: float, search: Search, bench: Bench
) -> tuple[float, int, int]:
    """`best_left` among the prefixes of the entries in `bench.order`."""
    for stat in range(sums.shape[1]):
        running = 0.0
        for k in range(count - 1):
            running += sums[bench.order[k], stat]
            bench.parts[stat, k] = running
    return best_left(count - 1, least, search, bench)


@inner
def best_left(count: int, least: float, search: Search, bench: Bench) -> tuple[float, int, int]:
    """Of the left sides in `bench.parts`: the best gain, whose it is, and how many are allowed."""
    parts, total = bench.parts[search.first : search.stop], bench.total[search.first : search.stop]
    split_gains(search.criterion, 0.0, parts, total, count, bench.gains)
    best_gain, best, allowed, tie = NO_GAIN, 0, 0, tie_of(search, bench)
    least -= ROUNDING * bench.total[0]
    for k in range(count):
        if least <= bench.parts[0, k] <= bench.total[0] - least:
            allowed += 1
            if bench.gains[k] > best_gain + tie:
                best_gain, best = bench.gains[k], k
    return best_gain, best, allowed
