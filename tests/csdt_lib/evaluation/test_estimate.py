import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from csdt_lib.costs.row_costs import savings
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.evaluation import rounds
from csdt_lib.evaluation.answers import Answers
from csdt_lib.evaluation.batches import batches_of, side_by_side
from csdt_lib.evaluation.estimate import evaluate, evaluate_model, summarise
from csdt_lib.evaluation.qualities import stress
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.evaluation.rounds import Study
from csdt_lib.evaluation.splits import splits_of
from csdt_lib.recipe import fit_recipe
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.estimation import JudgingSettings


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


@pytest.fixture(autouse=True)
def small_black_box(monkeypatch):
    monkeypatch.setattr(rounds, "BLACK_BOX_TREES", 5)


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
        savings(chosen.costs.build().per_row(table), actual, flagged)
    )
    assert result.savings > 0.4
    assert result.auc == pytest.approx(roc_auc_score(actual, risk))
    assert result.alerts == flagged.sum() == sum(fold.alerts for fold in result.folds)
    assert Evaluation.model_validate_json(result.model_dump_json()) == result


def test_the_bootstrap_blends_out_of_bag_and_training_costs():
    table, labels = payments()
    chosen, actual = settings(), (labels == "fraud").to_numpy()
    costs = chosen.costs.build().per_row(table)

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
    assert np.sum(result.classification.confusion) == pytest.approx(3000)
    assert len(result.folds) == 4


@pytest.mark.parametrize("imbalance", ["threshold", "smote", "under", "hybrid"])
def test_shuffled_labels_give_chance_auc_and_no_savings(imbalance):
    table, labels = payments(rows=8000)
    shuffled = labels.sample(frac=1, random_state=0)
    result = run(table, shuffled, imbalance=imbalance)
    assert result.auc == pytest.approx(0.5, abs=0.05)
    assert result.intervals.savings[0] < 0.001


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


def test_shuffled_labels_give_the_automatic_model_nothing_either():
    table, labels = payments(rows=6000)
    shuffled = labels.sample(frac=1, random_state=0)
    result = run(table, shuffled, model="auto", imbalance="hybrid", folds=2)
    assert result.auc == pytest.approx(0.5, abs=0.06)
    assert result.intervals.savings[0] < 0.001
    assert result.comparison.black_box.savings < 0.02


def test_savings_by_size_come_from_one_fit_a_fold(monkeypatch):
    fits, fit = [], Classifier.fit
    monkeypatch.setattr(
        Classifier, "fit", lambda *a, **k: fits.append(type(a[0]).__name__) or fit(*a, **k)
    )
    table, labels = payments()
    labels[table.x1 > 2] = labels[table.x2 < -2] = "fraud"
    result = run(table, labels, model="auto", max_splits=6, reduce=False, folds=3)
    comparison, by_size = result.comparison, {n.max_splits: n for n in result.comparison.by_size}
    assert (fits.count("ReadableClassifier"), list(by_size)) == (3 + 1, [1, 2, 4, 6])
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
    assert comparison.no_splits.margin == pytest.approx(1.96 * 5 * np.sqrt(500 * 0.32 * 0.68), 1e-4)
    assert (comparison.by_size, comparison.no_tables) == ((), None)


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
    with pytest.raises(InputError, match=f"the rarer has {count}"):
        run(*with_frauds(count), estimation=estimation)


def dated(rows=4000):
    table, labels = payments(rows, cut=1.5)
    table["at"] = pd.date_range("2026-03-01", "2026-04-29 23:00", periods=rows)
    table["card"] = np.random.default_rng(1).integers(2000, size=rows)
    return table, labels


IN_TIME = {"time": "at", "label_delay": "7d", "group": "card", "ignore": ["card"], "folds": 2}


@pytest.mark.parametrize("chosen", [{"imbalance": "hybrid"}, {"model": "auto", "max_splits": 4}])
def test_no_test_row_and_no_young_label_changes_the_models_of_a_window(chosen):
    def models(table, labels, window):
        study = Study.of(table, labels, settings(**IN_TIME, test_span="10d", **chosen), "fraud")
        fitted, _ = study.fit(study.rows.take(study.plan.split(window).training))
        return {name: model.to_json() for name, model in fitted.items()}

    def spoilt(since):
        table, labels = dated()
        late = table["at"] >= since
        table.loc[late, ["x0", "x1", "amount"]] *= 7
        return table, labels.mask(late, labels.map({"fraud": "good", "good": "fraud"}))

    for window, start in enumerate(pd.to_datetime(["2026-04-10", "2026-04-20"])):
        honest = models(*dated(), window)
        assert models(*spoilt(start - pd.Timedelta("7D")), window) == honest
    assert models(*spoilt(start - pd.Timedelta("8D")), window)["model"] != honest["model"]


def test_a_time_column_gives_periods_and_card_precision():
    result = run(*dated(), **IN_TIME, test_span="10d", top_cards=5)
    assert (result.estimation, len(result.folds), len(result.periods)) == ("out-of-time", 2, 20)
    assert sum(period.rows for period in result.periods) == result.rows < 4000 / 3
    assert 0.5 < result.card_precision < 1


def test_the_budget_binds_the_model_and_its_rivals():
    result = run(*dated(), **IN_TIME, budget=2)
    assert max(period.alerts for period in result.periods) == 2
    assert result.comparison.no_splits.alerts == 2 * len(result.periods)
    with pytest.raises(InputError, match="needs whole days"):
        run(*dated(), **IN_TIME, budget=2, estimation="kfold")


def test_rows_repeated_across_time_are_counted():
    table, labels = dated()
    table.iloc[-50:, :7] = table.iloc[:50, :7].to_numpy()
    assert run(table, labels, time="at", label_delay="7d", ignore=["card"]).repeated_rows == 50


def test_batches_give_the_same_figures_in_any_order(tmp_path):
    table, labels = payments()
    study = Study.of(table, labels, settings(folds=3), "fraud")
    model = fit_recipe(table, labels, study.settings, "fraud").model
    study.run([2, 0]).save(tmp_path)
    answers = Answers.joined([Answers.load(tmp_path), study.run([1])])
    assert summarise(study, answers, model) == run(table, labels, folds=3)


def test_leave_one_out_pools_its_rows_in_a_few_batches():
    result = run(*payments(40, cut=0.5), estimation="leave-one-out", reduce=False)
    assert (result.rows, result.folds) == (40, ())
    assert result.auc > 0.6
    batches = batches_of(Study.of(*payments(10_000), settings(estimation="leave-one-out"), "fraud"))
    assert len(batches) == 20
    assert np.concatenate(batches).tolist() == list(range(10_000))


@pytest.mark.parametrize(
    ("cores", "copies", "tasks", "expected"),
    [
        (1, 99, 6, (1, 1)),
        (2, 99, 6, (2, 1)),
        (32, 99, 21, (6, 5)),
        (8, 99, 2, (2, 4)),
        (8, 3, 6, (3, 2)),
        (8, 0, 6, (1, 8)),
    ],
)
def test_fits_run_side_by_side_within_the_cores_and_the_memory(
    monkeypatch, cores, copies, tasks, expected
):
    study = Study.of(*payments(), settings(n_jobs=cores), "fraud")
    room = copies * study.rows.features.memory_usage().sum()
    monkeypatch.setattr("csdt_lib.evaluation.batches.ROOM_FOR_COPIES", room)
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    assert side_by_side(study, tasks) == expected


def test_subsampling_gives_the_mean_of_its_holdouts():
    result = run(*payments(), estimation="subsampling", rounds=3)
    assert result.rows == 1000
    assert result.model_cost == pytest.approx(np.mean([each.model_cost for each in result.folds]))


def test_632_plus_leans_on_the_out_of_bag_rows_as_a_model_overfits():
    result = run(*payments(600, cut=1), estimation="bootstrap+", rounds=4)
    assert result.blend.training < result.blend.out_of_bag < result.blend.no_information
    assert result.blend.weight > 0.632
    assert result.model_cost == pytest.approx(result.blend.estimate)


def test_many_classes_are_judged_even_if_one_has_a_single_row():
    table, _ = payments(600)
    labels = pd.cut(table.x0, [-9, -0.5, 0.5, 9], labels=list("abc")).astype(str)
    labels[0] = "fraud"
    result = run(table, labels, costs={}, reduce=False)
    assert result.classification.classes == ("a", "b", "c", "fraud")
    assert result.accuracy > 0.95
    assert result.model_cost == pytest.approx(600 * result.classification.error)
    assert result.baseline_cost == 600 - labels.value_counts().max()
    assert min(rule.precision for rule in result.rules) > 0.95


def test_a_saved_model_is_judged_by_segment_by_rule_and_against_the_current_decisions():
    table, labels = payments()
    model = fit_recipe(table[:1500], labels[:1500], settings(), "fraud").model
    table = table[1500:].assign(shop=["a", "b", "b"] * 499 + ["c", "d", None], now="No")
    judging = JudgingSettings(segment=["shop", "x0"], current="now")
    result = evaluate_model(model, table, labels[1500:], judging)
    flagged = model.predict(table) == "fraud"
    assert [(each.level, each.rows) for each in result.segments[:4]] == [
        ("a", 499),
        ("b", 998),
        ("(all others)", 2),
        ("(missing)", 1),
    ]
    assert result.segments[0].alerts == flagged[table.shop == "a"].sum()
    assert [each.rows for each in result.segments[4:]] == pytest.approx([375] * 4, abs=3)
    assert [each.rows for each in result.rules] == np.bincount(model.rule_of(table)).tolist()
    assert sum(each.money_saved for each in result.rules) == pytest.approx(result.money_saved)
    assert (result.comparison.current.alerts, result.comparison.current.money_saved) == (0, 0)
    with pytest.raises(InputError, match="hold 'maybe'"):
        evaluate_model(model, table.assign(now="maybe"), labels[1500:], judging)


def test_stress_shows_what_damage_costs():
    found = stress(Study.of(*payments(12_000), settings(reduce=False), "fraud"))
    savings = {(each.kind, each.share): each.savings for each in found.damage}
    assert len(savings) == 9
    assert savings["cells blanked", 0.2] < savings["cells blanked", 0.05] < found.savings
    assert savings["noise added", 0.2] != found.savings != savings["labels flipped", 0.2]
    assert 0 < found.memory_slope < 1.5
