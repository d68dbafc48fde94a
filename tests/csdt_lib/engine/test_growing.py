"""The grower against a naive search that tries every test on the rows themselves."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import xlogy

from csdt_lib.engine.criteria import entropy, newton
from csdt_lib.engine.features import bin_table
from csdt_lib.engine.forest import leaves_of
from csdt_lib.engine.frontier import LARGE_NODE_ROWS
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.pruning import prune
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.threads import SERIAL, Workers

MIN_GAIN = 1e-6
RESPONSES = ["two classes", "three classes", "gradients"]


def random_table(seed, n_rows, text=False, distinct=30):
    generator = np.random.default_rng(seed)
    whole = generator.integers(distinct, size=(3, n_rows)) / distinct
    gaps = np.where(generator.random(n_rows) < 0.2, np.nan, whole[1])
    table = pd.DataFrame({"full": whole[0], "gaps": gaps, "flag": whole[2] < 0.3})
    score = 2 * whole[0] * np.nan_to_num(gaps, nan=seed % 3 - 0.5) - table["flag"].to_numpy()
    if text:
        codes = generator.integers(6, size=n_rows)
        table["text"] = np.array([*"abcde", None])[codes]
        score = score + generator.normal(size=6)[codes]
    return table, score + generator.normal(size=n_rows)


def statistics(response, score, weighted):
    weights = np.random.default_rng(1).uniform(0.1, 3, len(score)) if weighted else 1 + 0 * score
    if response == "gradients":
        return np.column_stack([weights, weights * score])
    borders = [0.3] if response == "two classes" else [-0.5, 0.8]
    classes = np.digitize(score, borders)
    shares = [weights * (classes == code + 1) for code in range(len(borders))]
    return np.column_stack([weights, *shares])


def rules_for(response, **rules):
    if response == "gradients":
        return SplitRules(newton, ridge=1.5, **rules)
    return SplitRules(entropy, **rules)


def fit_of(stats, rules):
    weight, *responses = stats.sum(axis=0)
    if rules.criterion == newton:
        return responses[0] ** 2 / (weight + rules.ridge) / 2
    counts = np.array([*responses, weight - sum(responses)]).clip(0)
    return xlogy(counts, counts / weight).sum()


def gain_of(stats, left, rules):
    sides = stats[left], stats[~left]
    if min(side[:, 0].sum() for side in sides) < rules.min_weight:
        return -np.inf
    return sum(fit_of(side, rules) for side in sides) - fit_of(stats, rules)


def all_tests(table):
    for name, column in table.items():
        if name == "text":
            codes, levels = pd.factorize(column, use_na_sentinel=False)
            for size in range(1, len(levels)):
                yield from (np.isin(codes, some) for some in combinations(range(len(levels)), size))
            continue
        values = column.to_numpy(float)
        missing = np.isnan(values)
        for cut in np.unique(values[~missing]):
            yield values <= cut
            if missing.any():
                yield (values <= cut) | missing


def best_gain(table, stats, rules):
    return max(gain_of(stats, left, rules) for left in all_tests(table))


def grow(table, stats, rules, max_leaves, workers=SERIAL, **limits):
    binned = bin_table(table, dict.fromkeys(table, 0), [np.arange(len(table))], workers)
    grower = Grower(
        binned.layout,
        rules,
        stats.shape[1],
        max_leaves,
        workers=workers,
        min_gain=MIN_GAIN,
        **limits,
    )
    return grower.grow(binned.bins, stats), binned.bins


def assert_equals_brute_force(table, stats, rules, max_leaves, workers=SERIAL):
    """Replay the growth: each split must gain as much as the best test of any open leaf."""
    tree, bins = grow(table, stats, rules, max_leaves, workers)
    routes, rows_of, open_gains = tree.routes, {}, {}

    def open_leaf(node, rows):
        assert_allclose(tree.totals[node], stats[rows].sum(axis=0), atol=1e-6)
        rows_of[node], open_gains[node] = rows, best_gain(table.iloc[rows], stats[rows], rules)

    open_leaf(0, np.arange(len(table)))
    for node in sorted(routes.splits, key=routes.left.__getitem__):
        rows, best = rows_of[node], max(open_gains.values())
        left = routes.goes_left[node][bins[rows, routes.column[node]]].astype(bool)
        assert gain_of(stats[rows], left, rules) == pytest.approx(best)
        assert tree.gains[node] == pytest.approx(best)
        del open_gains[node]
        open_leaf(routes.left[node], rows[left])
        open_leaf(routes.left[node] + 1, rows[~left])
    assert len(open_gains) == max_leaves or max(open_gains.values()) <= MIN_GAIN
    leaves = leaves_of(routes, bins)
    assert all((leaves[rows_of[leaf]] == leaf).all() for leaf in open_gains)
    return tree


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("weighted", "min_weight"), [(False, 1), (False, 25), (True, 12.5)])
@pytest.mark.parametrize("response", RESPONSES)
def test_numeric_splits_equal_brute_force(response, weighted, min_weight, seed):
    table, score = random_table(seed, 200)
    rules = rules_for(response, min_weight=float(min_weight))
    assert_equals_brute_force(table, statistics(response, score, weighted), rules, 10)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("response", ["two classes", "gradients"])
def test_text_splits_equal_the_best_of_all_subsets(response, weighted, seed):
    table, score = random_table(seed, 200, text=True, distinct=8)
    rules = rules_for(response, min_weight=0.01)._replace(ridge=0.0)
    tree = assert_equals_brute_force(table, statistics(response, score, weighted), rules, 8)
    assert table.columns.get_loc("text") in tree.routes.column


def test_growth_to_purity_equals_brute_force():
    table, score = random_table(0, 40)
    stats, rules = statistics("two classes", score, True), SplitRules(entropy, 0.01)
    assert len(assert_equals_brute_force(table, stats, rules, 64).routes.splits) < 39


@pytest.mark.parametrize("response", RESPONSES)
def test_large_nodes_on_threads_equal_brute_force_and_one_thread(response):
    table, score = random_table(1, 140_000, distinct=3)
    stats, rules = statistics(response, score, True), rules_for(response, min_weight=5.0)
    with Workers(3) as workers:
        tree = assert_equals_brute_force(table, stats, rules, 7, workers)
    alone, bins = grow(table, stats, rules, 7)
    assert_array_equal(tree.totals, alone.totals)
    assert_array_equal(tree.gains, alone.gains)
    sizes = tree.totals[tree.routes.splits, 0] / stats[:, 0].sum() * len(bins)
    assert sizes[1:].max() > LARGE_NODE_ROWS > sizes.min()


def test_a_reused_grower_sees_only_the_given_rows_and_columns():
    table, score = random_table(2, 100_000)
    stats, rules = statistics("gradients", score, True), rules_for("gradients", min_weight=5.0)
    binned = bin_table(table, dict.fromkeys(table, 0), [np.arange(len(table))], SERIAL)
    grower = Grower(binned.layout, rules, 2, 8)
    grower.grow(binned.bins, stats)
    rows, columns = np.arange(0, 900, 3, dtype=np.uint32), np.array([1, 2], np.uint32)
    reused = grower.grow(binned.bins, stats, rows.copy(), columns)
    fresh, _ = grow(table.iloc[rows, columns], stats[rows], rules, 8)
    assert_allclose(reused.totals, fresh.totals)


@pytest.mark.parametrize("n_rows", [60, 3000])
def test_a_forest_node_takes_the_best_split_of_a_drawn_column(n_rows):
    table, score = random_table(3, n_rows)
    stats, rules = statistics("gradients", score, True), rules_for("gradients", min_weight=1.0)
    binned = bin_table(table, dict.fromkeys(table, 0), [np.arange(n_rows)], SERIAL)
    grower, roots = Grower(binned.layout, rules, 2, 12, n_drawn=1), set()
    for generator in np.random.default_rng(0).spawn(10):
        tree = grower.grow(binned.bins, stats, generator=generator)
        routes, rows_of = tree.routes, {0: np.arange(n_rows)}
        roots.add(routes.column[0])
        for node in routes.splits:
            rows, column = rows_of[node], routes.column[node]
            best = best_gain(table.iloc[rows, [column]], stats[rows], rules)
            assert tree.gains[node] == pytest.approx(best)
            left = routes.goes_left[node][binned.bins[rows, column]].astype(bool)
            rows_of |= {routes.left[node]: rows[left], routes.left[node] + 1: rows[~left]}
    assert roots == {0, 1, 2}


def test_a_deep_tree_of_many_classes_needs_little_memory():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.normal(size=(5000, 20))).add_prefix("x")
    stats = np.eye(20)[generator.integers(20, size=len(table))]
    stats[:, 0] = 1
    grow(table[:50], stats[:50], SplitRules(entropy, 1.0), 2)  # loads the kernels
    tracemalloc.start()
    tree, _ = grow(table, stats, SplitRules(entropy, 1.0), 1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(tree.routes.splits) == 999
    assert peak < 20e6  # a histogram for each leaf would take 800 MB


def test_ties_go_to_the_first_column_and_the_lowest_cut():
    table = pd.DataFrame({"first": [1, 2, 3, 4], "second": [1, 2, 3, 4]})
    stats = np.array([[1.0, 1], [1, 0], [1, 0], [1, 1]])
    tree, _ = grow(table, stats, SplitRules(entropy, 1.0), 2)
    assert (tree.routes.column[0], tree.totals[1, 0]) == (0, 1)


def test_depth_is_limited():
    table, score = random_table(0, 500)
    rules = rules_for("gradients", min_weight=20.0)
    tree, _ = grow(table, statistics("gradients", score, False), rules, 32, max_depth=2)
    assert len(tree.routes.splits) == 3


@pytest.mark.parametrize("price", [0.5, 2, 4, 8, 1000])
def test_pruning_keeps_the_subtree_of_most_worth(price):
    table, score = random_table(0, 400)
    rules = SplitRules(entropy, 1.0)
    stats = statistics("two classes", score, False)
    tree, bins = grow(table, stats, rules, 12)

    def worths(node):
        """Of every subtree that starts at the node."""
        if node not in tree.routes.splits:
            return [0.0]
        left, own = tree.routes.left[node], tree.gains[node] - price
        return [0.0, *(own + one + two for one in worths(left) for two in worths(left + 1))]

    pruned = prune(tree, price)
    leaves = leaves_of(pruned.routes, bins)
    fit = sum(fit_of(stats[leaves == leaf], rules) for leaf in np.unique(leaves))
    worth = fit - fit_of(stats, rules) - price * len(pruned.routes.splits)
    assert worth == pytest.approx(max(worths(0)))
    assert len(pruned.totals) == 2 * len(np.unique(leaves)) - 1
