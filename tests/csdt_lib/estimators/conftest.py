"""Every test in this folder that takes one of these fixtures runs on each estimator."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.utils import get_tags

from csdt_lib import (
    AdaBoostTreesClassifier,
    BaggedTreesClassifier,
    BoostedTreesClassifier,
    C50Classifier,
    ClassicTreeClassifier,
    Costs,
    CostSensitiveTreeClassifier,
    ForestClassifier,
    MulticlassClassifier,
    PriceAwareTreeClassifier,
    ReadableClassifier,
    ScorecardClassifier,
    StackedClassifier,
    VotedClassifier,
)

MEMBERS = [CostSensitiveTreeClassifier(), C50Classifier(min_records=20)]
UNTUNED = {
    "tree": CostSensitiveTreeClassifier,
    "taught": partial(CostSensitiveTreeClassifier, taught=True),
    "readable": ReadableClassifier,
    "boosted": BoostedTreesClassifier,
}
ESTIMATORS = {
    "tree": CostSensitiveTreeClassifier,
    "readable": ReadableClassifier,  # which also makes taught trees
    "scorecard": ScorecardClassifier,
    "boosted": partial(BoostedTreesClassifier, max_leaves=4, learning_rate=0.5),
    "20 rounds": partial(BoostedTreesClassifier, n_estimators=20, max_leaves=8, learning_rate=0.3),
    "c50": C50Classifier,
    "c50 rules": partial(C50Classifier, rules=True),
    "c50 trials": partial(C50Classifier, trials=3),
    "cart": partial(ClassicTreeClassifier, exact=True, max_depth=6),
    "chaid": partial(ClassicTreeClassifier, criterion="chaid", max_depth=5),
    "id3 rules": partial(ClassicTreeClassifier, criterion="id3", rules=True, max_depth=6),
    "price-aware": PriceAwareTreeClassifier,
    "forest": partial(ForestClassifier, n_estimators=6, max_leaves=40),
    "bagging": partial(BaggedTreesClassifier, n_estimators=5, max_leaves=30, vote="hard"),
    "adaboost": partial(AdaBoostTreesClassifier, n_estimators=10),
    "voting": partial(VotedClassifier, estimators=MEMBERS, vote="savings"),
    "stacking": partial(StackedClassifier, estimators=MEMBERS[:1]),
    "one-vs-one": partial(MulticlassClassifier, strategy="one-vs-one"),
}
# No random sampling and no inner folds, so whole weights equal repeated rows.
EXACT = {"tree", "c50", "c50 rules", "chaid", "id3 rules"}

ROWS = 3000
LEVELS = ["a, b", "c: d", "O'Neil", 'the "best"', "crème", "NULL", "select", "50%", "", None]


def pytest_collection_modifyitems(items):
    """The whole product of estimators, cases and databases would take too long."""

    def is_wanted(item):
        return all(
            mark.kwargs["holds"](**item.callspec.params) for mark in item.iter_markers("only_where")
        )

    items[:] = filter(is_wanted, items)


@pytest.fixture(scope="session", params=ESTIMATORS)
def name(request):
    return request.param


@pytest.fixture(scope="session")
def make(name):
    return ESTIMATORS[name]


@pytest.fixture(params=UNTUNED)
def make_untuned(request):
    """Our own models, which promise good results by default. The textbook's give its results."""
    return UNTUNED[request.param]


@pytest.fixture
def is_exact(name):
    return name in EXACT


class Case(NamedTuple):
    table: pd.DataFrame
    labels: Any
    settings: dict
    must_use: set


def drawn(generator, log_odds):
    return generator.random(ROWS) < expit(np.asarray(log_odds, float))


def awkward_text(generator):
    codes = generator.integers(len(LEVELS), size=(2, ROWS))
    declared = pd.CategoricalDtype([*LEVELS[:-1], "declared but absent"])
    table = pd.DataFrame(
        {
            "select": np.array(LEVELS)[codes[0]],
            'pays, "côte": l\'an': pd.Series(np.array(LEVELS)[codes[1]], dtype=declared),
            "amount due": generator.lognormal(3, 1, ROWS).round(2),
            "probability": generator.integers(1, 9, ROWS),
        }
    )
    fraud = drawn(generator, 3 * (codes[0] % 2) + 2 * (codes[1] % 3) - 5)
    costs = Costs(fn="max(`amount due`, 4) - abs(-probability) / 3", fp="min(probability, 6)", tp=2)
    labels = np.where(fraud, "l'abus", "ok, paid")
    return Case(table, labels, {"costs": costs}, set(table.columns[:2]))


def gaps_and_types(generator):
    values, gaps = generator.normal(size=(5, ROWS)), generator.random((3, ROWS)) < 0.25
    table = pd.DataFrame(
        {
            "x1": np.where(gaps[0], np.nan, values[0]),
            "x10": values[1].round(1).astype(np.float32),
            "count": pd.Series((values[2] * 3).round(), dtype="Int64").mask(gaps[1]),
            "abroad": values[3] > 0,
            "chip": pd.Series(values[4] > 0, dtype="boolean").mask(gaps[2]),
        }
    )
    signs = np.where(gaps[0], 1, values[0] > 0.5), values[1] > 0, (values[2] > 0) & ~gaps[1]
    fraud = drawn(generator, 3 * (sum(signs) + (values[3] > 0) + ((values[4] > 0) ^ gaps[2])) - 9)
    return Case(table, fraud, {"costs": Costs(fn=3, fp=1, tn=-0.5)}, set(table))


def extreme_numbers(generator):
    steps = generator.integers(8, size=(3, ROWS))
    table = pd.DataFrame(
        {"tiny": steps[0] * 1e-9, "epoch": 1_700_000_000_001 + steps[1], "huge": steps[2] * -1e30}
    )
    return Case(table, drawn(generator, 3 * (steps > 3).sum(0) - 5).astype(int), {}, set(table))


def many_levels(generator):
    shops = generator.integers(300, size=ROWS)
    table = pd.DataFrame({"shop": [f"l'étal {k}" if k else None for k in shops]})
    fraud = drawn(generator, 3 * (shops % 3) - 5)
    return Case(table, np.where(fraud, "bad", "good"), {"costs": Costs(fn=4)}, {"shop"})


def coded_categories(generator):
    codes, chip = generator.integers(6, size=ROWS), generator.random(ROWS) < 0.5
    mcc = np.where(codes, 5410.0 + codes, np.nan)
    table = pd.DataFrame({"mcc": mcc, "chip": chip}, dtype="category")
    return Case(table, 1.0 - drawn(generator, 3 * (codes % 2) + 3 * chip - 4), {}, set(table))


def three_classes(generator):
    table = gaps_and_types(generator).table.assign(amount=generator.uniform(0, 20, ROWS))
    grade = np.digitize(table["x10"] + table["abroad"] + generator.normal(size=ROWS) / 2, [0, 1.5])
    costs = Costs.matrix({("fraud", "ok"): "amount", ("ok", "fraud"): 3, ("ok", "ok"): -0.25})
    labels = np.array(["ok", "late", "fraud"])[grade]
    return Case(table, labels, {"costs": costs}, {"x10", "abroad"})


def nothing_to_learn(generator):
    table = pd.DataFrame({"same": np.ones(ROWS), "amount": generator.uniform(0, 50, ROWS)})
    settings = {"costs": Costs(fn="amount", fp=5, tp=5), "ignore": ["amount"]}
    return Case(table, np.arange(ROWS) % 5 == 0, settings, set())


CASES = [
    awkward_text,
    gaps_and_types,
    extreme_numbers,
    many_levels,
    coded_categories,
    three_classes,
    nothing_to_learn,
]


@pytest.fixture(scope="session", params=CASES)
def case(request):
    return request.param(np.random.default_rng(0))


@pytest.fixture(scope="session")
def fit_case(make, case):
    if len(set(case.labels)) > 2 and not get_tags(make()).classifier_tags.multi_class:
        pytest.skip("takes two classes only")
    return lambda **settings: make(**case.settings, **settings).fit(*case[:2])


@pytest.fixture(scope="session")
def fitted(fit_case):
    return fit_case()


@pytest.fixture(scope="session")
def new_rows(fitted, case):
    """Training rows, then the same with each tested column set to its hardest values."""
    model, parts = fitted.model_, [case.table[:300]]
    for column in model.columns:
        values = hard_values(model, column, case.table[column.name])
        parts += [case.table[:20].assign(**{column.name: value}) for value in values]
    plain = (part.astype(dict.fromkeys(model.text_columns, object)) for part in parts)
    return pd.concat(plain, ignore_index=True).infer_objects()


def hard_values(model, column, seen):
    if column.kind == "text":
        first = seen.dropna().iloc[0]
        if isinstance(first, str):
            return [None, "", "  ", "never seen", f" {first} ", first.upper()]
        return [np.nan, 9999]
    if column.kind == "flag":
        return [pd.Series([None] * 20, dtype="boolean")]
    splits = (split for tree in model.trees for split in tree.splits if split.column == column.name)
    cuts = np.unique([split.cut for split in splits if split.cut is not None])[:8]
    extremes = [] if column.name in model.costs.columns else [np.nan, np.inf, -np.inf]
    return [*cuts, *np.nextafter(cuts, np.inf), *extremes]
