import subprocess
import sys
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.imbalance.balanced import Balanced
from csdt_lib.imbalance.rows import Rows
from csdt_lib.recipe import balance, fit_recipe, reduce_columns, train, train_with_alternatives
from csdt_lib.settings import RecipeSettings, TrainSettings
from csdt_lib.settings.preparation import Imbalance, Reduct

SAMPLERS = ["smote", "under", "hybrid"]


def settings(**changes):
    usual = {"costs": {"fn": "amount", "fp": 5, "tp": 5}, "model": "tree"}
    if changes.get("imbalance") == "boosting":
        usual["model"] = "boosted"
    return RecipeSettings(**usual | changes)


def payments(rows=20_000, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 4))).add_prefix("x")
    table["shop"] = random.choice(["web", "till", None], rows)
    table["amount"] = random.uniform(10, 200, rows)
    odds = np.exp(-5 + 1.5 * table.x0 + (table.shop == "web"))
    return table, (random.random(rows) < odds / (1 + odds)).astype(int)


@pytest.mark.parametrize("imbalance", get_args(Imbalance))
def test_probabilities_come_back_at_the_true_base_rate(imbalance):
    table, labels = payments()
    model = fit_recipe(table, labels, settings(imbalance=imbalance, reduce=False), 1).model
    assert model.risk(payments(seed=1)[0]).mean() == pytest.approx(labels.mean(), rel=0.1)


def test_the_automatic_model_and_its_alternatives_come_back_at_the_true_base_rate():
    table, labels = payments(8000)
    chosen = settings(model="auto", max_splits=8, imbalance="hybrid", reduce=False)
    balanced = balance(table, labels, chosen, 1)
    reduction = reduce_columns(balanced, chosen, 1)
    model, alternatives = train_with_alternatives(balanced, reduction, chosen, 1)
    for each in (model, *alternatives.by_size.values(), alternatives.black_box):
        assert each.risk(table).mean() == pytest.approx(labels.mean(), rel=0.025)
        assert each.risk(payments(seed=1)[0]).mean() == pytest.approx(labels.mean(), rel=0.15)


def test_keeping_the_alternatives_does_not_change_the_model():
    table, labels = payments(2000)
    chosen = settings(model="auto", max_splits=4, imbalance="hybrid", reduce=False)
    balanced = balance(table, labels, chosen, 1)
    stages = balanced, reduce_columns(balanced, chosen, 1), chosen, 1
    assert train_with_alternatives(*stages)[0].to_json() == train(*stages).to_json()


def test_synthetic_rows_are_grouped_with_their_parents(monkeypatch):
    seen, fit = {}, Classifier.fit
    monkeypatch.setattr(Classifier, "fit", lambda *a: seen.update(X=a[1], groups=a[4]) or fit(*a))
    table, labels = payments(1000)
    table["name"] = [f"row {n}" for n in range(1000)]
    fit_recipe(table, labels, settings(imbalance="smote", reduce=False, ignore=["name"]), 1)
    assert len(seen["groups"]) > 1000
    assert seen["X"].name.tolist() == [f"row {n}" for n in seen["groups"]]


@pytest.mark.parametrize("model", ["tree", "scorecard", "boosted"])
def test_directions_hold_after_resampling(model):
    table, _ = payments(3000)
    wavy = 0.1 + 0.08 * np.sin(4 * table.x0) + 0.1 * (table.x0 > 0) + 0.1 * (table.x1.abs() > 1)
    labels = (np.random.default_rng(1).random(3000) < wavy).astype(int)
    chosen = settings(model=model, imbalance="hybrid", reduce=False, rising=["x0"], falling=["x1"])
    fitted = fit_recipe(table, labels, chosen, 1).model
    for name, direction in chosen.monotone.items():
        risks = [fitted.risk(table[:200].assign(**{name: x})) for x in np.linspace(-3, 3, 25)]
        assert (direction * np.diff(risks, axis=0) >= -1e-12).all()
    assert "x0" in fitted.columns_used


@pytest.mark.parametrize("imbalance", SAMPLERS)
def test_a_resampled_tree_reports_the_real_rows_of_each_leaf(imbalance):
    table, labels = payments()
    model = fit_recipe(table, labels, settings(imbalance=imbalance, reduce=False), 1).model
    real = pd.Series(labels).groupby(model.rule_of(table)).agg(["size", "mean"])
    for position, size, share in real.itertuples():
        rule = model.rules()[position]
        assert rule.rows == size
        assert rule.value == pytest.approx(share, abs=5 / size)


@pytest.mark.parametrize("imbalance", SAMPLERS)
def test_an_ignored_cost_column_follows_its_rows(imbalance):
    table, labels = payments(2000)
    table["amount"] = 100 + 10 * table.x1
    table.index = labels.index = np.arange(2000)[::-1]
    chosen = settings(imbalance=imbalance, ignore=["amount"])
    balanced = balance(table, labels, chosen, 1)
    rows = balanced.plans[0].rows(balanced.real, ["amount"])
    assert len(rows.features) != len(table)
    assert rows.features.amount.to_numpy() == pytest.approx(100 + 10 * rows.features.x1.to_numpy())
    assert "amount" not in fit_recipe(table, labels, chosen, 1).model.columns_used


@pytest.mark.parametrize("imbalance", ["auto", "over", "smote", "hybrid", "smote_tomek"])
def test_four_rare_rows_and_only_text_columns_train(imbalance):
    table = pd.DataFrame({"shop": ["web"] * 10 + ["till", None] * 300})
    labels = pd.Series(table.index < 4).astype(int)
    chosen = settings(imbalance=imbalance, costs={"fn": 20, "fp": 1})
    flagged = fit_recipe(table, labels, chosen, 1).model.predict(table)
    assert (flagged == (table.shop == "web")).all()


def test_threshold_moving_neither_copies_rows_nor_loads_imbalanced_learn():
    table, labels = payments(500)
    assert balance(table, labels, settings(), 1).real.features is table
    check = "import sys, csdt_lib.recipe; sys.exit('imblearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize("imbalance", ["threshold", "hybrid", "bagging"])
def test_stages_joined_through_a_folder_equal_the_whole_recipe(imbalance, tmp_path):
    table, labels = payments(3000)
    chosen = settings(imbalance=imbalance, threshold="cheapest")
    balance(table, labels, chosen, 1).save(tmp_path)
    balanced = Balanced.load(tmp_path, Rows(table, labels))
    model = train(balanced, reduce_columns(balanced, chosen, 1), chosen, 1)
    whole = fit_recipe(table, labels, chosen, 1)
    assert model.to_json() == whole.model.to_json()
    assert balanced.summary.classes == whole.balance.classes


def test_a_harmless_reduct_is_adopted_and_the_costs_keep_their_dropped_column():
    table, _ = payments()
    labels = (table.shop == "web").astype(int)
    fitted = fit_recipe(table, labels, settings(ignore=["x3"]), 1)
    assert fitted.reduction.kept == ("shop",)
    assert fitted.reduction.dropped == ("x0", "x1", "x2", "amount")
    assert set(fitted.model.columns_needed) == {"shop", "amount"}


def test_a_reduct_that_misses_a_narrow_pattern_is_refused():
    table, _ = payments()
    narrow = table.x1 > 2.6
    chance = np.where(table.shop == "web", 0.6, 0.15)
    labels = (narrow | (np.random.default_rng(1).random(len(table)) < chance)).astype(int)
    table["amount"] = np.where(narrow, 25, 15) + table.x2
    reduction = fit_recipe(table, labels, settings(ignore=["amount"]), 1).reduction
    assert reduction.savings_with_reduct < reduction.savings_with_all
    assert (reduction.proposal.reduct, reduction.dropped) == (("shop",), ())


def test_the_judge_of_a_sum_sees_the_worth_of_many_weak_columns():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(2, size=(6000, 30))).add_prefix("x")
    odds = np.exp(0.5 * (table.sum(axis=1) - 15) + 2 * table.x0 - 2)
    labels = (random.random(6000) < odds / (1 + odds)).astype(int)

    def savings_with_all(**changes):
        chosen = settings(costs={"fn": 1, "fp": 1}, **changes)
        return reduce_columns(balance(table, labels, chosen, 1), chosen, 1).savings_with_all

    assert (
        savings_with_all(model="auto") == savings_with_all(taught=True) > savings_with_all() + 0.1
    )


@pytest.mark.parametrize("imbalance", SAMPLERS)
def test_no_resampled_row_reaches_the_reduction(imbalance):
    table, labels = payments(6000)
    plain, sampled = settings(), settings(imbalance=imbalance)
    reduction = reduce_columns(balance(table, labels, sampled, 1), sampled, 1)
    assert reduction.savings_with_all is not None
    assert reduction == reduce_columns(balance(table, labels, plain, 1), plain, 1)


def test_a_table_with_nothing_to_learn_from_is_refused():
    table, labels = payments(500)
    with pytest.raises(InputError, match="No column is left"):
        fit_recipe(table, labels, settings(ignore=list(table.columns)), 1)
    with pytest.raises(InputError, match="rows labelled 'yes'"):
        fit_recipe(table, labels, settings(), "yes")


def test_the_learner_sees_balanced_classes_and_the_real_money_once(monkeypatch):
    seen, fit = [], Classifier.fit
    monkeypatch.setattr(Classifier, "fit", lambda *a: seen.append(a) or fit(*a))
    table, labels = payments(2000)
    chosen = settings(imbalance="under", class_ratio=1, reduce=False, costs={"fn": 20, "fp": 1})
    model = fit_recipe(table, labels, chosen, 1).model
    ((learner, _, sampled, weights, _),) = seen
    costs = learner.costs.for_classes([0, 1], 1)
    assert np.average(sampled, weights=weights) == 0.5
    assert costs.fn * (sampled == 1).sum() == pytest.approx(20 * (labels == 1).sum())
    assert costs.fp * (sampled == 0).sum() == pytest.approx((labels == 0).sum())
    assert model.costs == chosen.costs.build()


@pytest.mark.parametrize(
    "changes",
    [{"imbalance": each} for each in get_args(Imbalance)]
    + [{"reduct": each, "lookups": {"x1": {"price": 0.1}}} for each in get_args(Reduct)[-2:]]
    + [{"reduct": each} for each in get_args(Reduct)[:-2]],
    ids=lambda changes: next(iter(changes.values())),
)
def test_shuffled_labels_rank_new_rows_by_chance(changes):
    table, labels = payments(12_000)
    labels = pd.Series(np.random.default_rng(1).permutation(labels))
    model = fit_recipe(table[:2000], labels[:2000], settings(**changes), 1).model
    assert roc_auc_score(labels[2000:], model.risk(table[2000:])) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("imbalance", get_args(Imbalance))
def test_three_classes_keep_their_shares(imbalance):
    table, labels = payments(4000)
    labels = pd.Series(np.where(labels, "fraud", np.where(table.x1 > 1, "error", "ok")))
    chosen = settings(imbalance=imbalance, costs={"matrix": {"fraud": {"ok": "amount / 20"}}})
    fitted = fit_recipe(table, labels, chosen, "fraud")
    shares = labels.value_counts(normalize=True).sort_index().to_numpy()
    assert fitted.model.predict_proba(table).mean(axis=0) == pytest.approx(shares, rel=0.15)
    assert {"x0", "x1"} <= set(fitted.reduction.proposal.reduct)


def test_a_named_column_stays_and_each_dropped_one_has_its_reason():
    table, _ = payments()
    labels = (table.shop == "web").astype(int)
    table["echo"] = labels + table.x1
    reduction = fit_recipe(table, labels, settings(must_keep=["x2"]), 1).reduction
    assert reduction.kept == ("x2", "shop")
    assert reduction.proposal.redundant == ("echo",)
    assert reduction.proposal.uninformative == ("x0", "x1", "x3", "amount")
    with pytest.raises(InputError, match="no column 'x9'"):
        fit_recipe(table, labels, settings(must_keep=["x9"], reduce=False), 1)


@pytest.mark.parametrize(
    ("reduct", "kept"),
    [("test_cost", ("cheap",)), ("total_cost", ("cheap",)), ("held_out", ("dear", "cheap"))],
)
def test_no_reduct_trades_a_cheap_column_for_a_dear_one(reduct, kept):
    labels = pd.Series(np.arange(6000) % 3 == 0).astype(int)
    table = pd.DataFrame({"dear": labels, "cheap": 1 - labels})
    lookups = {"dear": {"price": 0.2}, "cheap": {"price": 0.01}}
    chosen = settings(reduct=reduct, lookups=lookups, costs={"fn": 2, "fp": 1})
    assert reduce_columns(balance(table, labels, chosen, 1), chosen, 1).kept == kept


def test_with_a_time_column_the_threshold_is_placed_on_the_latest_rows():
    run = {"data": "d.csv", "out": "store", "target": "y", "time": "at", "label_delay": "0d"}
    chosen = TrainSettings(**run, threshold="cheapest").recipe
    table, labels = payments(800)[0], pd.Series([0, 0, 0, 1] * 200)
    assert np.flatnonzero(balance(table, labels, chosen, 1).is_validation).tolist() == [
        *range(600, 800)
    ]


def test_a_card_s_rows_are_held_out_together():
    table, labels = payments(2000)
    table["card"] = np.arange(2000) // 5
    chosen = settings(group="card", ignore=["card"], threshold="cheapest")
    held_out = balance(table, labels, chosen, 1).is_validation
    assert set(held_out.reshape(-1, 5).sum(axis=1)) == {0, 5}


@pytest.mark.parametrize("imbalance", ["auto", "smote_enn", "bagging"])
def test_a_class_of_one_row_stops_no_stage(imbalance):
    table, _ = payments(900)
    labels = pd.Series(np.where(table.index == 0, "a", np.where(table.x0 > 1, "b", "c")))
    fitted = fit_recipe(table, labels, settings(imbalance=imbalance, costs={}), "b")
    assert fitted.model.classes == ("a", "b", "c")
    assert fitted.reduction.savings_with_reduct > 0.9


def test_a_leaking_cost_is_refused_but_synthetic_copies_of_one_amount_are_no_leak():
    table, labels = payments(2000)
    chosen = settings(imbalance="smote", reduce=False)
    with pytest.raises(InputError, match="gives the label away"):
        fit_recipe(table.assign(amount=table.amount * labels), labels, chosen, 1)
    two_frauds = pd.Series(table.index < 2).astype(int)
    table["amount"] = np.where(two_frauds, 50, np.arange(2000) % 3 * 50)
    assert fit_recipe(table, two_frauds, chosen, 1).balance.classes[1].after == 20


@pytest.mark.parametrize(("price", "is_bought"), [(0.2, True), (3, False)])
def test_undersampling_does_not_make_a_look_up_seem_cheaper(price, is_bought):
    table, labels = payments(4000)
    bureau = pd.DataFrame({"bureau": labels, "x": table.x1})
    lookups, costs = {"bureau": {"price": price}}, {"fn": 40, "fp": 5}
    chosen = settings(model="ling", imbalance="under", lookups=lookups, costs=costs)
    assert ("bureau" in fit_recipe(bureau, labels, chosen, 1).model.columns_used) == is_bought
