"""The best test that each column offers at a node, under any impurity."""

import math
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.classic.candidates import (
    NO_GAIN,
    ROUNDING,
    TWO_WAY,
    Bench,
    Search,
    best_prefix,
    tie_of,
    total_of,
)
from csdt_lib.engine.classic.grouping import halve_levels, merge_levels
from csdt_lib.engine.classic.nodes import SHARED
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.engine.elementary import x_log_x
from csdt_lib.tables.columns import Flags, Floats, Integers

_MOST_ROWS_ASKED_OF_A_CUT = 25


class Offers(NamedTuple):
    gains: Floats  # summed over the node's rows, and net of any charge; -inf if there is no test
    spreads: Floats  # the entropy of the branches' sizes, summed likewise; only for a ratio
    branches: Integers  # of each entry of the tally


def offers_of(tally: Tally, is_text: Flags, barred: Flags, search: Search, bench: Bench) -> Offers:
    """A column that is barred, or that gains nothing, offers NO_GAIN."""
    size = len(is_text)
    offers = Offers(np.empty(size), np.empty(size), np.empty(tally.starts[-1], np.int16))
    _offer(tally, is_text, barred, search, bench, offers)
    return offers


@kernel
def _offer(
    tally: Tally, is_text: Flags, barred: Flags, search: Search, bench: Bench, offers: Offers
) -> None:
    total_of(tally.sums[: tally.starts[1]], bench)
    negligible = ROUNDING * bench.total[1]
    for column in range(len(is_text)):
        start, stop = tally.starts[column], tally.starts[column + 1]
        sums, branches = tally.sums[start:stop], offers.branches[start:stop]
        first = 1 if search.shares_missing or sums[0, 0] == 0 else 0
        total_of(sums[first:], bench)
        branches[0] = SHARED
        if barred[column] or len(sums) - first < 2:
            gain = NO_GAIN
        elif not is_text[column]:
            gain = _cut(sums, first, tally.centres[start:stop], search, bench, branches)
        elif search.branching == TWO_WAY:
            gain = halve_levels(sums[first:], search, bench, branches[first:])
        else:
            gain = merge_levels(sums[first:], sums[0, 1] * first, search, bench, branches[first:])
        offers.gains[column] = gain if gain > negligible else NO_GAIN
        needs_spread = search.by_ratio and gain > negligible
        offers.spreads[column] = _spread(sums, branches, bench.gains) if needs_spread else 1.0


@inner
def _cut(
    sums: Floats, first: int, centres: Floats, search: Search, bench: Bench, branches: Integers
) -> float:
    """Where missing is a value, it is tried after the largest and then before the least."""
    least, count = search.min_rows, len(sums) - first
    if search.rows_per_cut_row:
        least = max(least, min(_MOST_ROWS_ASKED_OF_A_CUT, bench.total[0] / search.rows_per_cut_row))
    best = NO_GAIN
    for shift in range(2 - first):
        for k in range(count):
            bench.order[k] = k + 1 - shift if k + 1 - shift < len(sums) else 0
        gain, last, n_cuts = best_prefix(sums, count, least, search, bench)
        if gain > best + tie_of(search, bench):
            best = gain
            for k in range(count):
                branches[bench.order[k]] = k > last
            if search.charges_cuts:
                best -= math.log(_choices(n_cuts, centres[1:], last, search))
    return best


@inner
def _choices(n_cuts: int, centres: Floats, last: int, search: Search) -> float:
    """C5.0 charges less for a cut in a wide gap, which a coarser search would have found too."""
    if not search.rows_per_cut_row:
        return float(n_cuts)
    span, gap = centres[-1] / 2 - centres[0] / 2, centres[last + 1] / 2 - centres[last] / 2
    return float(max(1.0, min(n_cuts, span / gap)))


@inner
def _spread(sums: Floats, branches: Integers, sizes: Floats) -> float:
    """Rows that are shared out count as one more branch."""
    count = 0
    for entry in range(len(sums)):
        while count <= branches[entry] + 1:
            sizes[count] = 0.0
            count += 1
        sizes[branches[entry] + 1] += sums[entry, 1]
    whole = spread = 0.0
    for k in range(count):
        whole, spread = whole + sizes[k], spread - x_log_x(sizes[k])
    return spread + x_log_x(whole)
