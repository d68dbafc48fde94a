import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from csdt_lib.costs.row_costs import savings
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.evaluation.estimate import evaluate
from csdt_lib.evaluation.results import Evaluation
from csdt_lib.evaluation.splits import splits_of
from csdt_lib.recipe import costs_of, fit_recipe
from csdt_lib.settings import TrainSettings


def payments(rows=3000, cut=2.0):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 6))).add_prefix("x")
    table["amount"] = random.uniform(10, 100, rows)
    fraud = table.x0 + random.normal(size=rows) / 2 > cut
    return table, fraud.map({True: "fraud", False: "good"})


def settings(**changes):
    costs = {"fn": "amount", "fp": 5, "tp": 5}
    return TrainSettings(
        data="in.csv", out="store", target="label", **{"costs": costs, "model": "tree", **changes}
    )


def run(table, labels, **changes):
    model = fit_recipe(table, labels, settings(**changes), "fraud").model
    return evaluate(table, labels, settings(**changes), "fraud", model)


@pytest.mark.parametrize("imbalance", ["threshold", "hybrid"])
def test_k_fold_pools_the_recipe_refitted_in_each_fold(imbalance):
    table, labels = payments()
    chosen = settings(imbalance=imbalance, seed=3)
    actual, flagged, risk = (labels == "fraud").to_numpy(), np.zeros(3000, bool), np.zeros(3000)
    for training, test in StratifiedKFold(5, shuffle=True, random_state=3).split(table, labels):
        model = fit_recipe(table.iloc[training], labels.iloc[training], chosen, "fraud").model
        flagged[test] = model.predict(table.iloc[test]) == "fraud"
        risk[test] = model.risk(table.iloc[test])

    result = run(table, labels, imbalance=imbalance, seed=3)
    assert result.savings == pytest.approx(
        savings(costs_of(chosen).per_row(table), actual, flagged)
    )
    assert result.savings > 0.4
    assert result.auc == pytest.approx(roc_auc_score(actual, risk))
    assert result.alerts == flagged.sum() == sum(fold.alerts for fold in result.folds)
    assert Evaluation.model_validate_json(result.model_dump_json()) == result


def test_the_bootstrap_blends_out_of_bag_and_training_costs():
    table, labels = payments()
    chosen, actual = settings(), (labels == "fraud").to_numpy()
    costs = costs_of(chosen).per_row(table)

    def cost_of_each_row(rows, weights):
        model = fit_recipe(table.iloc[rows], labels.iloc[rows], chosen, "fraud", weights).model
        return costs.incurred(actual, model.predict(table) == "fraud")

    out_of_bag = np.full((4, 3000), np.nan)
    for row, (training, test, times) in zip(
        out_of_bag,
        splits_of(table, labels, settings(estimation="bootstrap", rounds=4), "fraud"),
        strict=True,
    ):
        row[test] = cost_of_each_row(training, times)[test]
    expected = 0.632 * np.nanmean(out_of_bag, 0) + 0.368 * cost_of_each_row(slice(None), None)

    result = run(table, labels, estimation="bootstrap", rounds=4)
    assert result.model_cost == pytest.approx(expected.sum())
    assert sum(dict(result.confusion).values()) == pytest.approx(3000)
    assert len(result.folds) == 4


@pytest.mark.parametrize("imbalance", ["threshold", "over", "under", "hybrid"])
def test_shuffled_labels_give_chance_auc_and_no_savings(imbalance):
    table, labels = payments(rows=8000)
    shuffled = labels.sample(frac=1, random_state=0)
    result = run(table, shuffled, imbalance=imbalance)
    assert result.auc == pytest.approx(0.5, abs=0.05)
    assert result.savings < 0.02


@pytest.mark.parametrize("estimation", ["kfold", "bootstrap"])
def test_the_result_does_not_depend_on_the_cores(estimation):
    same = {"estimation": estimation, "rounds": 3, "imbalance": "hybrid"}
    assert run(*payments(), n_jobs=1, **same) == run(*payments(), n_jobs=2, **same)


def test_savings_without_reduction_are_those_of_a_run_without_it():
    table, _ = payments(rows=20_000)
    table["x0"] = table.x0.round()
    labels = (table.x0 > 0).map({True: "fraud", False: "good"})
    labels[::200] = "fraud"
    costs = {"fn": 5, "fp": 1}
    reduced, plain = run(table, labels, costs=costs), run(table, labels, costs=costs, reduce=False)
    assert reduced.comparison.model.savings == reduced.savings
    assert reduced.comparison.all_columns.savings == plain.savings
    assert plain.comparison.all_columns is None


@pytest.mark.parametrize("imbalance", ["threshold", "hybrid"])
def test_shuffled_labels_give_the_automatic_model_nothing_either(imbalance):
    table, labels = payments(rows=6000)
    shuffled = labels.sample(frac=1, random_state=0)
    result = evaluate(
        table, shuffled, settings(model="auto", imbalance=imbalance, folds=3), "fraud", None
    )
    assert result.auc == pytest.approx(0.5, abs=0.06)
    assert result.savings < 0.02
    assert result.comparison.black_box.savings < 0.02


def test_savings_by_size_come_from_one_fit_a_fold(monkeypatch):
    fits, fit = [], Classifier.fit
    monkeypatch.setattr(Classifier, "fit", lambda *a, **k: fits.append(1) or fit(*a, **k))
    table, labels = payments()
    labels[table.x1 > 2] = labels[table.x2 < -2] = "fraud"
    chosen = settings(model="auto", max_splits=6, reduce=False, folds=3)
    result = evaluate(table, labels, chosen, "fraud", None)
    comparison, by_size = result.comparison, {n.max_splits: n for n in result.comparison.by_size}
    assert (len(fits), list(by_size)) == (3, [1, 2, 4, 6])
    assert all(each.splits <= limit for limit, each in by_size.items())
    assert comparison.no_splits.savings < by_size[1].savings < by_size[2].savings < result.savings
    assert by_size[6].savings == comparison.model.savings == result.savings
    assert comparison.black_box.savings > by_size[2].savings


def test_the_floor_decides_from_the_base_rate_and_the_costs_alone():
    table = pd.DataFrame(
        {"x": ([1] + [0] * 4) * 40 + [0] * 300, "amount": np.r_[200:400, [10] * 300]}
    )
    comparison = run(table, table.x.map({1: "fraud", 0: "good"})).comparison
    # At a base rate of 8% the 200 large amounts are flagged; the model flags the 40 frauds.
    assert (comparison.no_splits.money_saved, comparison.model.money_saved) == (1500, 2300)
    assert comparison.no_splits.margin == pytest.approx(1.96 * 5 * np.sqrt(500 * 0.32 * 0.68))
    assert (comparison.by_size, comparison.black_box, comparison.no_tables) == ((), None, None)


def test_savings_without_tables_are_those_of_a_run_without_them():
    random = np.random.default_rng(0)
    shop = random.integers(300, size=6000)
    table = pd.DataFrame({"shop": [f"s{n}" for n in shop], "amount": 50})
    labels = pd.Series(np.where(random.random(6000) < 0.5 * (shop % 5 == 0), "fraud", "good"))
    result, plain = (run(table, labels, max_tables=n, max_leaves=4, reduce=False) for n in (2, 0))
    assert result.comparison.no_tables.savings == plain.savings < result.savings
    assert plain.comparison.no_tables is None


def with_frauds(count):
    table, _ = payments(rows=200)
    return table, pd.Series(["fraud"] * count + ["good"] * (200 - count))


@pytest.mark.parametrize("imbalance", ["threshold", "over"])
def test_a_tiny_rare_class_gets_fewer_folds_and_says_so(imbalance):
    result = run(*with_frauds(2), imbalance=imbalance)
    assert [fold.positives for fold in result.folds] == [1, 1]
    assert "only 2 rows" in result.notes[0]


@pytest.mark.parametrize(("estimation", "count"), [("kfold", 1), ("bootstrap", 9)])
def test_too_small_a_rare_class_is_named(estimation, count):
    with pytest.raises(InputError, match=f"the rare class has {count}"):
        run(*with_frauds(count), estimation=estimation)
