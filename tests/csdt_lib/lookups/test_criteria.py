import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from csdt_lib import Costs, InputError, PriceAwareTreeClassifier, replay
from csdt_lib.lookups import criteria

COSTS = Costs(fn=100, fp=30)
LOOKUPS = {"A": {"price": 2}, "B": {"price": 5, "delay": 4}}
LABELS = np.repeat([1, 0], [20, 80])
# Of 20 positives and 80 negatives, A marks (15, 15) and B marks (19, 5).
TABLE = pd.DataFrame(
    {
        "A": np.repeat([1.0, 0, 1, 0], [15, 5, 15, 65]),
        "B": np.repeat([1.0, 0, 1, 0], [19, 1, 5, 75]),
    }
)


def stump(criterion, table=TABLE, **changes):
    settings = {"lookups": LOOKUPS, "time_price": 1, "pruning": "none", "max_depth": 1} | changes
    return (
        PriceAwareTreeClassifier(COSTS, criterion=criterion, **settings).fit(table, LABELS).model_
    )


@pytest.fixture
def scores(monkeypatch):
    seen, first_best = [], criteria.first_best
    monkeypatch.setattr(criteria, "first_best", lambda each: first_best(seen.append(each) or each))
    return seen


@pytest.mark.parametrize(
    ("criterion", "expected", "column"),
    [
        ("ling", [850, 1250], "B"),
        ("yuan", [5.25, 1750 / 900], "A"),
        ("ni", [1050 / 300, 1750 / 600], "A"),
    ],
)
def test_the_worked_example(criterion, expected, column, scores):
    assert stump(criterion).columns_used == (column,)
    assert scores[0] == pytest.approx(expected)


def test_liu_multiplies_information_correlation_and_value_for_money(scores):
    def entropy(*counts):
        return -sum(each * np.log(each / sum(counts)) for each in counts)

    table = TABLE[["B"]].assign(free=0)
    stump("liu", table, lookups={"B": LOOKUPS["B"]})
    gain = entropy(20, 80) - entropy(19, 5) - entropy(1, 75)
    assert scores[0][0] == pytest.approx(gain * (19 + 75) / 100 * (1 + 17.5) / (1 + 5))


def test_liu_grows_on_the_reduct_alone():
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(600, 4)), columns=[*"abcd"])
    labels = (table.a & table.b) ^ (np.arange(600) % 20 == 0)
    learner = PriceAwareTreeClassifier(criterion="liu", pruning="none", lookups={"a": {"price": 1}})
    assert set(learner.fit(table, labels).model_.columns_used) == {"a", "b"}


def test_ling_keeps_rows_without_a_value_at_the_node(scores):
    table = TABLE[["B"]].mask(pd.DataFrame({"B": np.arange(100) >= 90}))
    model = stump("ling", table, lookups={"B": LOOKUPS["B"]})
    assert scores[0] == pytest.approx([1750 - 5 * 90])
    assert model.risk(pd.DataFrame({"B": [np.nan, 1]})) == pytest.approx([0.2, 19 / 24], abs=1e-3)


def test_ling_buys_nothing_that_costs_more_than_it_gains():
    assert stump("ling", lookups={"A": {"price": 10.5}, "B": {"price": 17.5}}).n_splits_ == 0


def test_yuan_takes_a_free_test_first():
    assert stump("yuan", lookups={"B": {"price": 1e-6}}).columns_used == ("A",)


@pytest.mark.parametrize(("budget", "most"), [(1, 0), (4, 2), (5, 2), (7, 7)])
def test_ni_keeps_every_row_within_the_budget(budget, most):
    model = stump("ni", lookup_budget=budget, max_depth=5, min_records=1)
    assert replay(model, TABLE).prices.max() == most


@pytest.mark.parametrize("pruning", ["cost-complexity", "money", "money-in-training"])
@pytest.mark.parametrize(("price", "splits"), [(1, 1), (25, 0)])
def test_pruning_counts_prices(pruning, price, splits):
    model = stump("yuan", TABLE[["B"]], lookups={"B": {"price": price}}, pruning=pruning)
    assert model.n_splits_ == splits


def test_the_default_buys_what_pays_and_more_for_large_amounts(payments, lookups):
    (table, labels), costs = payments, Costs(fn="amount", fp=10)
    learner = PriceAwareTreeClassifier(costs, lookups=lookups, ignore=["amount"])
    blind = clone(learner).set_params(lookups=None, ignore=["amount", *lookups])
    new, actual = table[4000:], labels[4000:].to_numpy(bool)
    own, free = (
        replay(each.fit(table[:4000], labels[:4000]).model_, new) for each in (learner, blind)
    )

    def total(said):
        return (costs.per_row(new).incurred(actual, said.decisions == 1) + said.fees).sum()

    assert total(own) < 0.85 * total(free)
    assert np.mean(own.bought.get("dud", 0)) < 0.05
    assert own.bought["bureau"][new.amount > 100].mean() > 0.6
    assert not own.bought["bureau"][new.amount < 3].any()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lookups": {"C": {}}}, "no column 'C', named by the lookups"),
        ({"lookups": {"A": {"price": -1}}}, "lookups.A.price"),
        ({"lookups": {"A": {"delay": np.inf}}}, "lookups.A.delay"),
        ({"lookups": {"A": {"price": 1, "shared": 1}}}, "name the group"),
        ({"lookups": {"A": {"shared": 1, "group": "g"}}}, "cannot be more"),
        (
            {"lookups": {"A": {"price": 1, "shared": 1, "group": "g"}, "B": {"group": "g"}}},
            "differ",
        ),
        ({"strategy": "batch", "lookup_budget": 3}, "could overspend"),
        ({"strategy": "eager"}, "strategy"),
        ({"costs": Costs(fn="A + 1"), "lookups": LOOKUPS}, "The costs read 'A'"),
    ],
)
def test_bad_terms_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        PriceAwareTreeClassifier(**changes).fit(TABLE, LABELS)
