"""Each criterion against its definition, written out naively and searched by brute force."""

import math
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import stirling2
from sklearn.tree import DecisionTreeClassifier

from csdt_lib import ClassicTreeClassifier, Costs
from csdt_lib.engine.classic import counters
from csdt_lib.engine.classic.significance import f_log_p
from csdt_lib.engine.threads import SERIAL
from csdt_lib.estimators.checking import prepare
from csdt_lib.estimators.textbook.criterion import criterion_named
from csdt_lib.estimators.textbook.nursery import Nursery
from csdt_lib.settings.models import CRITERIA

ROWS = 120


def drawn(seed, n_classes, gaps):
    generator = np.random.default_rng(seed)
    labels = generator.integers(n_classes, size=ROWS)
    pull = generator.uniform(0, 0.7, 4)
    table = pd.DataFrame(
        {
            "a": (generator.normal(size=ROWS) + pull[0] * labels).round(2),
            "b": (generator.normal(size=ROWS) * (1 + pull[1] * labels)).round().clip(-4, 4),
            "c": np.where(
                generator.random(ROWS) < pull[2] / 2, labels, generator.integers(5, size=ROWS)
            ),
            "d": np.where(
                generator.random(ROWS) < pull[3] / 2, labels, generator.integers(3, size=ROWS)
            ),
        }
    ).astype({"c": str, "d": str})
    table = table.mask(generator.random(table.shape) < gaps)
    table["stake"] = generator.uniform(0, 6, ROWS).round(2)
    cells = {(1, 0): "stake", (0, 1): 2, (1, 1): 0.5} | ({(2, 0): 4} if n_classes > 2 else {})
    prices = 1.0 - np.eye(n_classes)[labels]
    for (actual, predicted), cost in cells.items():
        prices[labels == actual, predicted] = (
            table[cost][labels == actual] if cost == "stake" else cost
        )
    return table, labels, Costs.matrix(cells), prices


def entropy(sizes):
    return stats.entropy(sizes, base=2) * np.sum(sizes) if np.sum(sizes) else 0.0


def node_cost(criterion, labels, prices):
    """Summed over the rows."""
    right = prices[np.arange(len(labels)), labels]
    regret = ((prices.sum(axis=1) - right) / (prices.shape[1] - 1) - right).clip(0)
    mass = np.bincount(labels, None if criterion in ("id3", "c45", "cart") else regret, 2)
    if criterion in ("id3", "c45", "cost-entropy"):
        return entropy(mass)
    if criterion in ("cart", "cost-gini"):
        return mass.sum() - (mass**2).sum() / mass.sum() if mass.sum() else 0.0
    if criterion == "cost-uncertainty":
        return mass.sum() - mass.max()
    if criterion == "direct-cost":
        return prices.sum(axis=0).min()
    (legitimate, fraud), q = mass, labels.mean()
    if q in (0, 1):
        return 0.0
    return {
        "cs-direct-cost": min(fraud, legitimate),
        "cs-class-probability": min(fraud * q, legitimate * (1 - q)),
        "cs-gini": min(fraud * q**2, legitimate * (1 - q) ** 2),
        "cs-information-gain": min(-fraud * math.log2(q), -legitimate * math.log2(1 - q)),
    }[criterion]


def divisions(column, splits):
    """Every way to send the rows down branches, with missing as a value."""
    if column.dtype.kind == "f":
        for value in column.dropna().unique():
            yield (column <= value).to_numpy()
            yield ((column <= value) | column.isna()).to_numpy()
        return
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    if splits == "multiway":
        yield codes
    for size in range(1, len(levels) * (splits == "binary")):
        yield from (np.isin(codes, some) for some in combinations(range(len(levels)), size))


def gain(criterion, branches, labels, prices):
    below = (
        node_cost(criterion, labels[branches == k], prices[branches == k]) for k in set(branches)
    )
    return node_cost(criterion, labels, prices) - sum(below)


def stump(table, labels, **options):
    options = {"pruning": "none", "max_depth": 1, "min_records": 1, "ignore": ["stake"]} | options
    return ClassicTreeClassifier(positive=1, **options).fit(table, labels).model_


def same_groups(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


BY_GAIN = [
    name
    for name in CRITERIA
    if not (criterion_named(name).by_ratio or criterion_named(name).by_significance)
]


@pytest.mark.parametrize("criterion", BY_GAIN)
@pytest.mark.parametrize("seed", range(8))
def test_the_split_gains_as_much_as_the_best_by_brute_force(criterion, seed):
    n_classes = 2 if criterion_named(criterion).two_classes_only else 2 + seed % 2
    splits, gaps = ("binary", "multiway")[seed // 2 % 2], 0.1 * (seed // 4)
    table, labels, costs, prices = drawn(seed, n_classes, gaps)
    every = [each for name in "abcd" for each in divisions(table[name], splits)]
    best = max(gain(criterion, each, labels, prices) for each in every)
    assert best > 0
    for exact in (False, True):
        model = stump(table, labels, costs=costs, criterion=criterion, splits=splits, exact=exact)
        assert gain(criterion, model.rule_of(table), labels, prices) == pytest.approx(best)


@pytest.mark.parametrize("criterion", ["direct-cost", "cost-uncertainty", "cs-direct-cost"])
def test_a_minimum_type_cost_that_stalls_falls_back_on_cost_gini(criterion):
    table = pd.DataFrame({"x": np.arange(200.0), "stake": 1})
    labels = ((table["x"] >= 100) & (table["x"] % 10 == 0)).astype(int)
    assert stump(table, labels, criterion=criterion).trees[0].splits[0].cut == 99.5


@pytest.mark.parametrize("seed", range(12))
def test_c45_takes_the_best_ratio_among_gains_of_at_least_the_average(seed):
    table, labels, _, prices = drawn(seed, 2 + seed % 2, 0.15 * (seed % 3))
    offers = {}
    for name in "abcd":
        known = table[name].notna().to_numpy()
        every = {
            d.tobytes(): d for d in divisions(table[name][known], "multiway") if len(set(d)) > 1
        }
        best = max(every.values(), key=lambda d: gain("c45", d, labels[known], prices[known]))
        net = gain("c45", best, labels[known], prices[known]) - math.log2(len(every))
        if net > 0:
            offers[name] = net, net / entropy([*np.bincount(best), (~known).sum()]), best
    average = np.mean([net for net, _, _ in offers.values()])
    name = max((n for n in offers if offers[n][0] >= average - 1e-9), key=lambda n: offers[n][1])
    model = stump(table, labels, criterion="c45")
    assert model.columns_used == (name,)
    assert same_groups(model.rule_of(table.dropna(subset=name)), offers[name][2])


@pytest.mark.parametrize("seed", range(6))
def test_grouping_keeps_the_best_ratio_met_while_merging_the_likest(seed):
    generator = np.random.default_rng(seed)
    levels = generator.integers(7, size=600)
    labels = (generator.random(600) < generator.choice([0.1, 0.5, 0.9], 7)[levels]).astype(int)
    prices, groups, met = 1 - np.eye(2)[labels], levels, []
    while (count := len(set(groups))) > 1:
        net = gain("c45", groups, labels, prices) - math.log2(stirling2(7, count, exact=True))
        met.append((net / entropy(np.bincount(groups)), groups))
        merged = (np.where(groups == a, b, groups) for a, b in combinations(set(groups), 2))
        groups = max(merged, key=lambda each: gain("c45", each, labels, prices))
    table = pd.DataFrame({"x": levels.astype(str), "stake": 1})
    model = stump(table, labels, criterion="c45", splits="grouped")
    assert same_groups(model.rule_of(table), max(met, key=lambda pair: pair[0])[1])


def chi_square_p(groups, labels):
    return stats.chi2_contingency(
        stats.contingency.crosstab(groups, labels).count, correction=False
    ).pvalue


def chaid_offer(column, labels):
    is_ordered, has_missing = column.dtype.kind == "f", column.isna().any()
    if is_ordered and column.nunique() > 10:
        deciles = np.nanquantile(column, np.arange(1, 10) / 10 - 1e-9, method="inverted_cdf")
        column = pd.Series(deciles.searchsorted(column)).mask(column.isna())
    groups = pd.factorize(column, sort=True)[0]
    count = len(set(groups))
    while len(live := sorted(set(groups))) > 1:
        pairs = combinations(live, 2)
        if is_ordered:
            pairs = [*((-1, b) for b in live[1:] if live[0] < 0), *pairwise(live)]
        p, (a, b) = max(
            (
                round(chi_square_p(groups[k := np.isin(groups, pair)], labels[k]), 9),
                (-pair[0], -pair[1]),
            )
            for pair in pairs
        )
        if p <= 0.05:
            break
        groups = np.where(groups == -a, -b, groups)
    if (size := len(live)) == 1:
        return 1.0, groups
    ways = math.comb(count - 1, size - 1) if is_ordered else stirling2(count, size, exact=True)
    if is_ordered and has_missing:
        ways = math.comb(count - 2, size - 2) + size * math.comb(count - 2, size - 1)
    return chi_square_p(groups, labels) * ways, groups


@pytest.mark.parametrize("seed", range(8))
def test_chaid_takes_the_smallest_adjusted_p(seed):
    table, labels, *_ = drawn(seed, 2 + seed % 2, 0.15 * (seed // 4))
    p, groups = min((chaid_offer(table[name], labels) for name in "abcd"), key=lambda pair: pair[0])
    found = stump(table, labels, criterion="chaid").rule_of(table)
    assert same_groups(found, groups if p <= 0.05 else [0] * ROWS)


@pytest.mark.parametrize("seed", range(16))
def test_quest_picks_its_column_by_significance_and_cuts_where_the_densities_meet(seed):
    table, labels, *_ = drawn(seed, 2, 0)
    sides = {name: [table[name][labels == k] for k in (0, 1)] for name in "ab"}
    p = {name: stats.f_oneway(*sides[name]).pvalue for name in "ab"}
    p |= {name: chi_square_p(table[name].to_numpy(str), labels) for name in "cd"}
    levene = {name: stats.levene(*sides[name], center="mean").pvalue for name in "ab"}
    by = levene if min(p.values()) >= 0.05 / 4 and min(levene.values()) < 0.05 / 6 else p
    model = stump(table, labels, criterion="quest")
    name = min(by, key=by.get)
    assert model.columns_used == (name,)
    if name in sides:
        cut = model.trees[0].splits[0].cut
        first, second = (len(x) * stats.norm(x.mean(), x.std(ddof=0)).pdf(cut) for x in sides[name])
        midway = np.mean([x.mean() for x in sides[name]])
        assert first == pytest.approx(second, rel=1e-4) or cut == pytest.approx(midway, rel=1e-4)
    else:
        rates = pd.Series(labels).groupby(table[name]).transform("mean")
        ranges = rates.groupby(model.rule_of(table)).agg(["min", "max"]).sort_values("min")
        assert ranges["max"].iloc[0] < ranges["min"].iloc[1]


@pytest.mark.parametrize("criterion", ["chaid", "quest"])
def test_significance_still_ranks_columns_when_p_is_below_the_smallest_float(criterion):
    generator = np.random.default_rng(0)
    labels = generator.integers(2, size=40_000)
    noisy = {
        name: labels ^ (generator.random(len(labels)) < p) for name, p in [("a", 0.2), ("b", 0.1)]
    }
    for kind in (float, str):
        table = pd.DataFrame(noisy).astype(kind).assign(stake=1)
        assert stump(table, labels, criterion=criterion).columns_used == ("b",)


def test_the_far_tail_of_f_continues_the_near_one():
    log_p = f_log_p(np.linspace(2.2, 3.4, 200), np.array(1.0), np.array(3.0), np.array(1003.0))
    assert log_p.min() < math.log(1e-300) < log_p.max()
    assert log_p == pytest.approx(-500 * np.log1p(np.linspace(2.2, 3.4, 200)))


def test_the_weather_figures(weather):
    training = prepare(*weather, None, None, None, None, None, None)
    nursery = Nursery.of(training, criterion_named("c45"), False, SERIAL)
    choose = nursery.by_gain("multiway", 2)
    tally = nursery._counter.tally(nursery.examples.everyone, None)
    offers = choose.offers(tally, choose.search)
    info, found = entropy([9, 5]) / 14, offers.gains[0] / math.log(2) / 14
    assert (round(info, 3), round(info - found, 3), round(found, 5)) == (0.940, 0.694, 0.24675)
    assert round(offers.spreads[0] / math.log(2) / 14, 3) == 1.577
    assert round(offers.gains[0] / offers.spreads[0], 3) == 0.156


@pytest.mark.parametrize("criterion", ["id3", "c45"])
def test_the_weather_tree(weather, criterion):
    model = ClassicTreeClassifier(criterion=criterion).fit(*weather).model_
    assert [(rule.text, rule.label) for rule in model.rules() if rule.rows] == [
        ('outlook is "overcast"', "yes"),
        ('outlook is "rain" and windy is false', "yes"),
        ('outlook is "rain" and windy is true', "no"),
        ('outlook is "sunny" and humid is false', "yes"),
        ('outlook is "sunny" and humid is true', "no"),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_exact_cart_is_scikit_learns_tree(seed):
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(6000, 4)).astype(np.float32)
    labels = np.digitize(
        values[:, 0] * values[:, 1] + generator.normal(size=6000), [-1, 1][seed % 2 :]
    )
    weights = generator.uniform(1, 1.01, 3000)  # so that no gains tie
    ours = ClassicTreeClassifier(exact=True, pruning="none", max_depth=7, min_records=20)
    theirs = DecisionTreeClassifier(
        max_depth=7,
        min_weight_fraction_leaf=20 / weights.sum(),
        min_impurity_decrease=1e-12,  # or rounding lets it split a pure node
        random_state=0,
    )
    for model in (ours, theirs):
        model.fit(values[:3000], labels[:3000], weights)
    assert ours.n_leaves_ == theirs.get_n_leaves()
    assert same_groups(ours.model_.rule_of(values[:3000]), theirs.apply(values[:3000]))
    agrees = np.isclose(ours.predict_proba(values), theirs.predict_proba(values), atol=1e-3).all(
        axis=1
    )
    assert agrees.mean() > 0.999  # our cuts are the midpoints to six digits


def test_an_exact_tree_may_cut_one_column_in_more_places_than_it_has_bins():
    values, labels = np.arange(3000.0)[:, None], np.random.default_rng(0).integers(2, size=3000)
    model = ClassicTreeClassifier(criterion="id3", exact=True).fit(values, labels)
    assert model.n_splits_ > 1000
    assert model.score(values, labels) > 0.98  # the rest lie below the deepest level


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("exact", [False, True])
def test_infinite_values_are_the_largest_and_the_least(criterion, exact):
    values, labels = np.array([-np.inf, *range(98), np.inf])[:, None], np.arange(100) >= 50
    model = ClassicTreeClassifier(criterion=criterion, exact=exact, pruning="none")
    assert model.fit(values, labels).score(values, labels) == 1


@pytest.mark.parametrize("criterion", ["c45", "cost-gini", "chaid"])
def test_subtracting_histograms_grows_the_tree_that_counting_does(criterion, monkeypatch):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(3000, 3)).round(1), columns=[*"abc"])
    labels = table.a * table.b + table.c + random.normal(size=3000) > 1
    table = table.assign(d=random.choice([*"pqr"], 3000)).mask(random.random((3000, 4)) < 0.1)
    tree = ClassicTreeClassifier(criterion=criterion, pruning="none", max_depth=4)
    texts = set()
    for rows_per_cell in (0.01, 1000):
        monkeypatch.setattr(counters, "_ROWS_PER_CELL_TO_SUBTRACT", rows_per_cell)
        texts.add(tree.fit(table, labels, np.linspace(0.1, 3, 3000)).to_text())
    assert len(texts) == 1


@pytest.mark.parametrize("heavy", [1e5, 1e11])
def test_heavy_rows_do_not_erase_the_light_ones_in_their_bins(heavy):
    table = pd.DataFrame({"g": [0] * 4000 + [1] * 4, "x": np.arange(4004) % 4})
    labels, weights = np.where(table.g, 2, table.x > 1), np.where(table.g, heavy, 1)
    tree = ClassicTreeClassifier(pruning="none").fit(table, labels, weights)
    assert tree.predict(table).tolist() == labels.tolist()
