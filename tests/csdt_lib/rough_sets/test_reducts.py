from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs, RoughSetReducer
from csdt_lib.rough_sets import reducts

NAMES = "abcde"
SUBSETS = [frozenset(each) for size in range(6) for each in combinations(NAMES, size)]
COSTS = Costs(fn="amount", fp=3, tp=1)
PRICES = {"a": 0.3, "b": 0.1, "c": 0.6, "d": 0.05}


def small_table(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(3, size=(24, 5)), columns=[*NAMES])
    labels = (table.a + table.b * table.c + random.integers(2, size=24) > 3).to_numpy(int)
    return table.assign(amount=random.integers(20, size=24)), labels


def by_hand(seed, of_block):
    """For every subset of the columns, the figure summed over its blocks, per row."""
    table, labels = small_table(seed)
    figures, amounts = {}, table.amount.to_numpy()
    for subset in SUBSETS:
        keys = table[sorted(subset)].to_numpy() @ 3 ** np.arange(len(subset))
        blocks = (keys == key for key in set(keys))
        figures[subset] = sum(of_block(labels[rows], amounts[rows]) for rows in blocks) / 24
    return figures


def settled(beta):
    return lambda labels, _: len(labels) * (np.bincount(labels).max() / len(labels) >= beta)


def certainty(labels, _):
    return np.log2(np.bincount(labels)[labels] / len(labels)).sum()


def thrift(defer=np.inf):
    return lambda y, amount: -min(amount[y == 1].sum(), np.where(y, 1, 3).sum(), defer * len(y))


def found(seed, method, **options):
    reducer = RoughSetReducer(method, ignore=["amount"], costs=COSTS, positive=1, **options)
    return frozenset(reducer.fit(*small_table(seed)).get_feature_names_out())


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("method", "options", "of_block"),
    [
        ("dependency", {}, settled(1)),
        ("dependency", {"keep": ["e"]}, settled(1)),
        ("variable_precision", {"beta": 0.7}, settled(0.7)),
        ("entropy", {}, certainty),
        ("entropy", {"entropy_tolerance": 0.3}, certainty),
        ("decision_cost", {}, thrift()),
        ("decision_cost", {"defer_cost": 0.6}, thrift(0.6)),
        ("test_cost", {"prices": PRICES}, settled(1)),
    ],
)
def test_each_reduct_is_one_that_exhaustive_search_finds(seed, method, options, of_block):
    figures = by_hand(seed, of_block)
    target = figures[SUBSETS[-1]] - options.get("entropy_tolerance", 0) - 1e-9
    enough = [s for s in SUBSETS if figures[s] >= target and s >= set(options.get("keep", ()))]
    minimal = [each for each in enough if not any(other < each for other in enough)]
    assert found(seed, method, **options) in minimal


@pytest.mark.parametrize("seed", range(8))
def test_the_total_cost_reduct_is_the_cheapest_of_all_subsets(seed):
    figures = by_hand(seed, thrift())
    total = {each: sum(PRICES.get(name, 0) for name in each) - figures[each] for each in SUBSETS}
    assert total[found(seed, "total_cost", prices=PRICES)] == pytest.approx(min(total.values()))


def test_a_table_too_large_to_enumerate_buys_only_the_columns_that_pay(monkeypatch):
    monkeypatch.setattr(reducts, "MAX_ENUMERATED_CELLS", 0)
    table = pd.DataFrame({"cheap": [0, 0, 1, 1] * 5, "dear": [0, 0, 1, 1] * 5, "idle": [0, 1] * 10})
    reducer = RoughSetReducer("total_cost", prices={"cheap": 0.1, "dear": 0.2, "idle": 0.01})
    assert reducer.fit(table, table.cheap).get_feature_names_out().tolist() == ["cheap"]


@pytest.mark.parametrize(
    ("prices", "power", "kept"),
    [
        ({"both": 9, "high": 1, "low": 1}, 1, {"high", "low"}),
        ({"both": 9, "high": 1, "low": 1}, 0, {"both"}),
        ({"both": 1, "high": 1, "low": 1}, 1, {"both"}),
        ({"both": 0.01}, 1, {"high", "low"}),
    ],
)
def test_the_test_cost_reduct_weighs_gain_against_price(prices, power, kept):
    table = pd.DataFrame({"both": [0, 1, 2, 3], "high": [0, 0, 1, 1], "low": [0, 1, 0, 1]})
    reducer = RoughSetReducer("test_cost", prices=prices, price_power=power)
    assert set(reducer.fit(table, [0, 0, 0, 1]).get_feature_names_out()) == kept
