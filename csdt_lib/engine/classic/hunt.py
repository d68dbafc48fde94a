"""Hunt's recursion: take the test that a chooser likes best, then do the same in each branch."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT, MISSING_BIN, OTHER_BIN
from csdt_lib.engine.classic.nodes import SHARED, Cases, Examples, Node, Test
from csdt_lib.engine.classic.tally import Counter, Tally
from csdt_lib.tables.columns import Floats, Integers

MAX_DEPTH = 100
_CUT_DIGITS = 6


class Division(NamedTuple):
    """A chooser's answer. It names the branches as it likes, from 0 up."""

    column: int
    branches: Integers  # of each of the column's entries; the first, missing, may be SHARED
    shares_missing: bool = False
    keeps_unseen: bool = False  # values that the node has not met get its own answer
    cut: float | None = None  # in place of a midpoint
    keeps_missing: bool = False  # rows with a missing value stay at the node


# It is given the node's tally, and the columns tested on the way there.
Chooser = Callable[[Tally, tuple[int, ...]], Division | None]


def grow(
    examples: Examples, cases: Cases, counter: Counter, choose: Chooser, min_rows: float, depth: int
) -> Node:
    root = examples.node(cases)
    waiting = [(root, cases, counter.narrow(None, cases.rows), tuple[int, ...]())]
    while waiting:
        node, cases, order, path = waiting.pop()
        if not (division := choose(tally := counter.tally(cases, order), path)):
            continue
        test = _test(division, tally, examples, cases)
        divided = examples.divide(test, cases)
        if sum(len(each.rows) > 0 for each in divided) < 2:
            continue
        node.test, node.children = test, [examples.node(each) for each in divided]
        if division.keeps_missing:
            node.children[test.missing].inherits = True
        for child, own in zip(node.children, divided, strict=True):
            may_split = np.count_nonzero(child.counts) > 1 and child.size >= 2 * min_rows
            if may_split and not child.inherits and len(path) + 1 < depth:
                waiting.append((child, own, counter.narrow(order, own.rows), (*path, test.column)))
    return root


def _test(division: Division, tally: Tally, examples: Examples, cases: Cases) -> Test:
    entries = tally.entries(division.column)
    keys, sizes, given = tally.keys[entries], tally.sums[entries, 0], division.branches.tolist()
    # Branches are numbered in the order of their first value, with missing last.
    named = dict.fromkeys([*given[1:], *given[:1]] if given[0] != SHARED else given[1:])
    numbers = {name: number for number, name in enumerate(named)} | {SHARED: SHARED}
    branches, count = np.array([numbers[name] for name in given], np.int16), len(named)
    heaviest = int(np.bincount(branches + 1, sizes)[1:].argmax())
    if examples.binned.layout.is_text[division.column]:
        return _text_test(division, keys, branches, count, heaviest)
    if division.keeps_missing:
        branches[0], count = count, count + 1
    elif branches[0] == SHARED and not division.shares_missing:
        branches[0] = heaviest
    if division.cut is not None:
        return Test(division.column, count, int(branches[0]), (division.cut,))
    values = examples.values(division.column, cases.rows)
    borders = keys[1:-1][branches[1:-1] != branches[2:]]
    cuts = tuple(_midpoint(values, border) for border in borders)
    return Test(division.column, count, int(branches[0]), cuts)


def _text_test(
    division: Division, keys: Floats, branches: Integers, count: int, heaviest: int
) -> Test:
    bins = keys[1:].astype(np.intp)
    if len(bins) and bins[0] == OTHER_BIN:  # the unnamed levels, which new ones cannot be told from
        rest = int(branches[1])
    elif division.keeps_unseen:
        rest, count = count, count + 1
    else:
        rest = heaviest
    branch_of_bin = np.full(BIN_LIMIT, rest, np.int16)
    branch_of_bin[bins] = branches[1:]
    if division.keeps_missing:
        branch_of_bin[MISSING_BIN], count = count, count + 1
    elif branches[0] != SHARED or division.shares_missing:
        branch_of_bin[MISSING_BIN] = branches[0]
    missing = int(branch_of_bin[MISSING_BIN])
    return Test(division.column, count, missing, branch_of_bin=branch_of_bin)


def _midpoint(values: Floats, border: float) -> float:
    """Midway between the values on either side, without digits that nothing needs."""
    largest = np.finfo(float).max
    low = max(float(np.where(values <= border, values, -largest).max()), -largest)
    high = min(float(np.where(values > border, values, largest).min()), largest)
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(_CUT_DIGITS, 18))
    return next((cut for cut in rounded if abs(cut - middle) < (high / 2 - low / 2) / 100), low)
