"""Sweeps and partitions against a walk down each tree, one row at a time."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.forest import Forest, leaves_of
from csdt_lib.engine.routing import LEAF, Routes

N_COLUMNS = 5
BINS = np.arange(BIN_LIMIT)
TESTS = {
    "cuts": lambda random: (random.integers(2) <= BINS) & (random.integers(1, 256) >= BINS),
    "a few levels": lambda random: np.isin(
        BINS, random.integers(256, size=3), invert=random.random() < 0.5
    ),
    "any levels": lambda random: random.random(BIN_LIMIT) < 0.5,
    "all or none": lambda random: np.full(BIN_LIMIT, random.random() < 0.7),
}


def random_tree(random, n_splits, test):
    size = 2 * n_splits + 1
    tree = Routes(
        np.full(size, LEAF, np.int32),
        np.zeros(size, np.int32),
        np.zeros((size, BIN_LIMIT), np.uint8),
    )
    for left in range(1, size, 2):
        node = random.choice(np.flatnonzero(tree.column[:left] == LEAF))
        tree.column[node], tree.left[node] = random.integers(1, N_COLUMNS), left
        tree.goes_left[node] = test(random)
    return tree


def walked(tree, bins):
    nodes = np.zeros(len(bins), np.intp)
    while len(rows := np.flatnonzero(tree.column[nodes] != LEAF)):
        at = nodes[rows]
        nodes[rows] = tree.left[at] + 1 - tree.goes_left[at, bins[rows, tree.column[at]]]
    return nodes


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("n_splits", [0, 1, 3, 31, 127, 128])
def test_every_row_reaches_its_leaf(test, n_splits):
    random = np.random.default_rng(n_splits)
    tree = random_tree(random, n_splits, TESTS[test])
    bins = random.integers(BIN_LIMIT, size=(16_400, N_COLUMNS), dtype=np.uint8)
    for rows in (bins, np.asfortranarray(bins), bins[::7], bins[:1], bins[:0]):
        assert_array_equal(leaves_of(tree, rows), walked(tree, rows))


def test_values_are_added_to_their_outputs():
    random = np.random.default_rng(0)
    trees = [random_tree(random, n_splits, TESTS["cuts"]) for n_splits in (4, 200, 0)]
    bins = random.integers(BIN_LIMIT, size=(9000, N_COLUMNS), dtype=np.uint8)
    lines = [random.integers(100, size=(len(tree.column), 3)).astype(float) for tree in trees]
    reached = [own[walked(tree, bins)].T for tree, own in zip(trees, lines, strict=True)]
    assert_array_equal(Forest(trees, lines).sums(bins, 3), sum(reached))
    singles = Forest(trees, [own[:, 0] for own in lines], [1, 0, 1]).sums(bins, 2)
    assert_array_equal(singles, [reached[1][0], reached[0][0] + reached[2][0]])


@pytest.mark.parametrize("test", TESTS)
def test_one_row_gets_to_the_last_bit_what_it_gets_among_others(test):
    random = np.random.default_rng(0)
    trees = [random_tree(random, n_splits, TESTS[test]) for n_splits in (4, 0, 200, 30, 1)]
    bins = random.integers(BIN_LIMIT, size=(100, N_COLUMNS), dtype=np.uint8)
    lines = [random.normal(size=(len(tree.column), 3)) for tree in trees]
    singles, by_node = [own[:, 0] for own in lines], random.integers(3, size=sum(map(len, lines)))
    forest = Forest(trees, lines)
    for each in (
        forest,
        forest.revalued(singles, [2, 0, 1, 1, 2]),
        forest.revalued(singles, by_node),
    ):
        assert_array_equal(np.hstack([each.sums(row[None], 3) for row in bins]), each.sums(bins, 3))
