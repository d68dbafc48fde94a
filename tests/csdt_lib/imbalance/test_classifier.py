import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from csdt_lib import (
    BalancedClassifier,
    ClassicTreeClassifier,
    Costs,
    CostSensitiveTreeClassifier,
    InputError,
    MulticlassClassifier,
    PriceAwareTreeClassifier,
    ScorecardClassifier,
    StackedClassifier,
    load_model,
    replay,
)

COSTS = Costs(fn="amount", fp=5, tp=5)
TREE = CostSensitiveTreeClassifier(COSTS)


def payments(rows=4000, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"x": random.normal(size=rows), "amount": random.uniform(10, 200, rows)})
    table["shop"] = random.choice(["web", "till", None], rows)
    odds = np.exp(-4 + 1.5 * table.x + (table.shop == "web"))
    return table, np.where(random.random(rows) < odds / (1 + odds), "fraud", "ok")


@parametrize_with_checks(
    [BalancedClassifier(CostSensitiveTreeClassifier(), "hybrid")],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "rows are drawn at random"
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("learner", "options"),
    [
        (TREE, {"imbalance": "bagging"}),
        (TREE, {"imbalance": "boosting"}),
        (TREE, {"imbalance": "smote", "threshold": "cheapest"}),
        (
            ScorecardClassifier(COSTS, max_splits=4),
            {"imbalance": "under", "threshold": "lift", "alert_share": 0.1},
        ),
    ],
)
def test_the_saved_model_and_its_sql_decide_as_the_classifier_does(learner, options, tmp_path):
    t, labels = payments(1500)
    model = BalancedClassifier(learner, **options).fit(t, labels)
    model.save(tmp_path / "model.json")
    saved, decisions = load_model(tmp_path / "model.json"), model.predict(t).tolist()
    assert set(decisions) == {"fraud", "ok"}
    assert (saved.costs, saved.predict(t).tolist()) == (COSTS, decisions)
    assert duckdb.sql(model.to_sql()).df().decision.tolist() == decisions


def test_a_lift_threshold_suits_the_model_that_ships_and_reports_the_share_reached():
    model = BalancedClassifier(TREE, "under", threshold="lift", alert_share=0.1).fit(*payments())
    cutoff, fresh = model.balance_.cutoff, payments(20_000, seed=1)[0]
    assert (cutoff.rows, cutoff.threshold) == (1000, model.model_.threshold)
    assert sum(rows.before for rows in model.balance_.classes) == 3000
    assert cutoff.share_flagged >= 0.1
    assert np.mean(model.predict(fresh) == "fraud") == pytest.approx(cutoff.share_flagged, abs=0.03)


def test_auto_resamples_nothing_where_that_gains_nothing_clear():
    table, labels = payments()
    model = BalancedClassifier(TREE).fit(table, labels)
    assert (model.balance_.method, len(model.balance_.trials)) == ("threshold", 4)
    assert model.to_json() == CostSensitiveTreeClassifier(COSTS).fit(table, labels).to_json()


class NeedsBalance(CostSensitiveTreeClassifier):
    """Like many learners, it gives up on a class that is rare."""

    def _fit_model(self, training, generator, workers):
        self.max_leaves = 32 if training.base_rate > 0.2 else 1
        return super()._fit_model(training, generator, workers)


def test_auto_resamples_where_that_clearly_saves_money():
    balance = BalancedClassifier(NeedsBalance(COSTS)).fit(*payments()).balance_
    best = max(balance.trials, key=lambda trial: trial.money_gained)
    assert (balance.method, best.rows) == (best.method, 4000)


@pytest.mark.parametrize("imbalance", ["bagging", "boosting"])
def test_an_ensemble_still_pays_for_its_look_ups(imbalance):
    table, labels = payments(1500)
    tree = PriceAwareTreeClassifier(COSTS, lookups={"x": {"price": 0.25}}, pruning="none")
    model = BalancedClassifier(tree.set_params(max_depth=2), imbalance).fit(table, labels).model_
    assert replay(model, table).prices.sum() == 0.25 * 1500
    with pytest.raises(InputError, match="lookup_budget cannot be kept"):
        BalancedClassifier(tree.set_params(lookup_budget=1), imbalance).fit(table, labels)


@pytest.mark.parametrize("imbalance", ["under", "smote"])
@pytest.mark.parametrize(
    "learner",
    [
        ClassicTreeClassifier(COSTS, criterion="chaid"),
        ClassicTreeClassifier(COSTS, criterion="id3", max_depth=4),
        StackedClassifier(COSTS, estimators=[CostSensitiveTreeClassifier(max_leaves=4)] * 2),
        MulticlassClassifier(COSTS, estimator=CostSensitiveTreeClassifier(max_leaves=4)),
    ],
    ids=["chaid", "id3", "stacking", "one-vs-rest"],
)
def test_risks_on_new_rows_come_back_at_the_base_rate(learner, imbalance):
    table, labels = payments(3000)
    model = BalancedClassifier(learner, imbalance).fit(table, labels)
    risks = model.predict_proba(payments(10_000, seed=1)[0])[:, 0]
    assert risks.mean() == pytest.approx(np.mean(labels == "fraud"), rel=0.15)


def test_the_estimator_must_be_ours():
    with pytest.raises(InputError, match="one of csdt's"):
        BalancedClassifier(None).fit(*payments(100))


def test_weights_set_the_base_rate():
    table, labels = payments()
    weights = np.where(labels == "fraud", 3.0, 1.0)
    risk = BalancedClassifier(TREE, "hybrid").fit(table, labels, weights).predict_proba(table)[:, 0]
    wanted = np.average(labels == "fraud", weights=weights)
    assert np.average(risk, weights=weights) == pytest.approx(wanted, rel=0.05)


def test_samplers_can_be_searched_over():
    grid = {"imbalance": ["over", "tomek"], "estimator__max_leaves": [4]}
    search = GridSearchCV(BalancedClassifier(TREE), grid, cv=2, error_score="raise")
    assert search.fit(*payments(600)).best_estimator_.n_splits_ <= 3


@pytest.mark.parametrize(
    ("options", "labels", "cause"),
    [
        ({"imbalance": "magic"}, [0, 1] * 10, "Bad value for imbalance"),
        ({"threshold": "lift"}, [0, 1] * 10, "needs the share"),
        ({"imbalance": "tomek", "class_ratio": 0.5}, [0, 1] * 10, "not tomek"),
        ({"threshold": "cheapest"}, [0, 1, 2, 3] * 5, "suits two classes"),
        ({"threshold": "cheapest"}, [0] * 19 + [1], "too few to spare"),
    ],
)
def test_what_cannot_be_done_is_named(options, labels, cause):
    with pytest.raises(InputError, match=cause):
        BalancedClassifier(CostSensitiveTreeClassifier(), **options).fit(np.eye(20), labels)


@pytest.mark.parametrize("imbalance", ["under", "over"])
def test_a_tree_of_many_leaves_keeps_the_base_rate(imbalance):
    table, labels = payments(1500)
    model = BalancedClassifier(ClassicTreeClassifier(COSTS, pruning="none"), imbalance)
    risk = model.fit(table, labels).predict_proba(table)[:, 0]
    assert risk.mean() == pytest.approx(np.mean(labels == "fraud"), rel=0.02)
