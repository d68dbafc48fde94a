"""Hunt's recursion: take the test that a chooser likes best, then do the same in each branch."""

import sys
from collections.abc import Callable
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT, FIRST_LEVEL_BIN, MISSING_BIN, OTHER_BIN
from csdt_lib.engine.classic.counters import RowCounter
from csdt_lib.engine.classic.nodes import SHARED, Cases, Examples, Node, Test
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.engine.compiling import allocating_kernel, kernel
from csdt_lib.tables.columns import Floats, Integers

MAX_DEPTH = 100
_CUT_DIGITS = 6
_UNMET = -1
_LARGEST = sys.float_info.max


class Division(NamedTuple):
    """A chooser's answer. It names the branches as it likes, from 0 to below BIN_LIMIT."""

    column: int
    branches: Integers  # of each of the column's entries; the first, missing, may be SHARED
    shares_missing: bool = False
    keeps_unseen: bool = False  # values that the node has not met get its own answer
    cut: float | None = None  # in place of a midpoint
    keeps_missing: bool = False  # rows with a missing value stay at the node


# It is given the node's tally, and the columns tested on the way there.
Chooser = Callable[[Tally, tuple[int, ...]], Division | None]


def grow(
    examples: Examples,
    cases: Cases,
    counter: RowCounter,
    choose: Chooser,
    min_rows: float,
    depth: int,
) -> Node:
    root = examples.node(cases)
    waiting = [(root, cases, counter.bequeath(None, [cases], [True])[0], tuple[int, ...]())]
    while waiting:
        node, cases, legacy, path = waiting.pop()
        if not (division := choose(tally := counter.tally(cases, legacy), path)):
            continue
        values = examples.values(division.column, cases.rows)
        test = _test(division, tally, examples, values)
        divided = examples.divide_by(test, values, cases)
        if sum(len(each.rows) > 0 for each in divided) < 2:
            continue
        node.test, node.children = test, [examples.node(each) for each in divided]
        if division.keeps_missing:
            node.children[test.missing].inherits = True
        path = (*path, test.column)
        wanted = [len(path) < depth and _may_split(child, min_rows) for child in node.children]
        legacies = counter.bequeath(legacy, divided, wanted)
        waiting += compress(zip(node.children, divided, legacies, repeat(path)), wanted)
    return root


def _may_split(node: Node, min_rows: float) -> bool:
    is_mixed = int(np.count_nonzero(node.counts)) > 1
    return is_mixed and node.size >= 2 * min_rows and not node.inherits


def _test(division: Division, tally: Tally, examples: Examples, values: Floats) -> Test:
    entries = tally.entries(column := division.column)
    keys, branches = tally.keys[entries], division.branches.astype(np.int16)
    count, heaviest = _renumber(branches, tally.sums[entries])
    if examples.binned.layout.is_text[column]:
        return _text_test(division, keys, branches, count, heaviest, examples.is_ordered[column])
    if division.keeps_missing:
        branches[0], count = count, count + 1
    elif branches[0] == SHARED and not division.shares_missing:
        branches[0] = heaviest
    if division.cut is not None:
        return Test(column, count, int(branches[0]), (division.cut,))
    borders = keys[1:-1][branches[1:-1] != branches[2:]].tolist()
    cuts = tuple(_midpoint(*_either_side(values, border)) for border in borders)
    return Test(column, count, int(branches[0]), cuts)


def _text_test(
    division: Division,
    keys: Floats,
    branches: Integers,
    count: int,
    heaviest: int,
    is_ordered: bool,
) -> Test:
    bins = keys[1:].astype(np.intp)
    if len(bins) and bins[0] == OTHER_BIN:  # the unnamed levels, which new ones cannot be told from
        rest = int(branches[1])
    elif division.keeps_unseen and not is_ordered:
        rest, count = count, count + 1
    else:
        rest = heaviest
    branch_of_bin = np.full(BIN_LIMIT, rest, np.int16)
    branch_of_bin[bins] = branches[1:]
    if is_ordered and len(bins):  # a level that the node has not met goes with the next one up
        following = bins.searchsorted(np.arange(FIRST_LEVEL_BIN, BIN_LIMIT)).clip(max=len(bins) - 1)
        branch_of_bin[FIRST_LEVEL_BIN:] = branches[1:][following]
    if division.keeps_missing:
        branch_of_bin[MISSING_BIN], count = count, count + 1
    elif branches[0] != SHARED or division.shares_missing:
        branch_of_bin[MISSING_BIN] = branches[0]
    missing = int(branch_of_bin[MISSING_BIN])
    return Test(division.column, count, missing, branch_of_bin=branch_of_bin)


@allocating_kernel
def _renumber(branches: Integers, sums: Floats) -> tuple[int, int]:
    """In the order of their first value, with missing last. Returns how many, and the heaviest."""
    numbers, sizes, count = np.full(BIN_LIMIT, _UNMET), np.zeros(BIN_LIMIT), 0
    for step in range(1, len(branches) + 1):
        entry = step if step < len(branches) else 0
        name = branches[entry]
        if name != SHARED:
            if numbers[name] == _UNMET:
                numbers[name] = count
                count += 1
            branches[entry] = numbers[name]
            sizes[branches[entry]] += sums[entry, 0]
    return count, int(sizes.argmax())


@kernel
def _either_side(values: Floats, border: float) -> tuple[float, float]:
    """The nearest finite values at or below the border, and above it."""
    low, high = -_LARGEST, _LARGEST
    for value in values:
        low = max(low, value if value <= border else -_LARGEST)
        high = min(high, value if value > border else _LARGEST)
    return low, high


def _midpoint(low: float, high: float) -> float:
    """Without digits that nothing needs."""
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(_CUT_DIGITS, 18))
    return next((cut for cut in rounded if abs(cut - middle) < (high / 2 - low / 2) / 100), low)
