"""What every estimator takes and refuses, alone and inside scikit-learn's tools."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

from csdt_lib import Costs, ForestClassifier, InputError
from csdt_lib.costs.row_costs import savings

COSTS = Costs(fn="amount", fp=5, tp=5)


@pytest.fixture
def payments():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "amount": generator.lognormal(3, 1, 900).round(2),
            "age": generator.normal(size=900),
            "shop": generator.choice(["web", "till", "phone", None], 900),
        }
    )
    risk = 0.02 + 0.3 * (table["age"] > 0.5) + 0.4 * (table["shop"] == "web")
    return table, (generator.random(900) < risk).to_numpy()


def test_scikit_learns_checks(make):
    bootstraps = {"check_sample_weight_equivalence_on_dense_data": "as in scikit-learn's forests"}
    expected = bootstraps if isinstance(make(), ForestClassifier) else {}
    check_estimator(make(), expected_failed_checks=expected, on_skip=None)


def test_costs_follow_their_rows_through_a_pipeline_and_a_search(make, payments):
    table, fraud = payments

    def saved(estimator, rows, actual):
        return savings(COSTS.per_row(rows), actual, estimator.predict(rows))

    train, test = np.split(np.random.default_rng(0).permutation(len(table)), [600])
    pipeline = make_pipeline(FunctionTransformer(), make(COSTS))
    grid = {f"{pipeline.steps[1][0]}__ignore": [["age", "shop"], ["amount"]]}
    search = GridSearchCV(pipeline, grid, scoring=saved, cv=[(train, test)]).fit(table, fraud)
    alone = make(COSTS, ignore=["amount"]).fit(table.iloc[train], fraud[train])
    assert search.best_index_ == 1
    assert search.best_score_ == saved(alone, table.iloc[test], fraud[test])


def test_whole_weights_equal_repeated_rows(make, is_exact, payments):
    if not is_exact:
        pytest.skip("rows are drawn at random")
    table, fraud = payments
    weights = np.random.default_rng(0).integers(4, size=len(table))
    repeats = np.arange(len(table)).repeat(weights)
    repeated = make(COSTS).fit(table.iloc[repeats], fraud[repeats])
    assert make(COSTS).fit(table, fraud, weights).to_text() == repeated.to_text()


def test_weights_stay_with_their_rows(make, payments):
    table, fraud = payments
    weights = np.where(fraud & (table["shop"] == "web"), 0.2, 1)
    risk = make().fit(table, fraud, weights).model_.risk(table)
    web = (table["shop"] == "web").to_numpy()
    expected, found = (np.average(each[web], weights=weights[web]) for each in (fraud, risk))
    assert found == pytest.approx(expected, abs=0.08)
    assert fraud[web].mean() > expected + 0.3


def test_weights_never_turn_the_costs_round_silently(make, payments):
    table, fraud = payments
    weights = np.where(fraud, 10, 1)
    with pytest.raises(InputError, match="positive="):
        make(COSTS).fit(table, fraud, weights)
    assert make(COSTS, positive=True).fit(table, fraud, weights).model_.positive is True


@pytest.mark.parametrize(("fn", "fp", "tn"), [(1, 1, 0), (0, 0, 0), (5, 1, -3)])
def test_a_constant_cost_column_equals_the_number_and_the_matrix(make, payments, fn, fp, tn):
    table, fraud = payments
    table = table.assign(miss=fn, alarm=fp, calm=tn)
    spellings = [
        Costs(fn=fn, fp=fp, tn=tn),
        Costs(fn="miss", fp="alarm", tn="calm"),
        Costs.matrix({(True, False): fn, (False, True): fp, (False, False): tn}),
    ]
    models = [make(each, ignore=["miss", "alarm", "calm"]).fit(table, fraud) for each in spellings]
    risk = models[0].predict_proba(table)[:, 1]
    for model in models:
        assert_array_equal(model.predict(table), risk * fn > (1 - risk) * (fp - tn))


def test_an_ignored_cost_column_decides_but_is_never_tested(make, payments):
    table, fraud = payments
    model = make(COSTS, ignore=["amount"]).fit(
        table.assign(amount=table.amount + 50 * fraud), fraud
    )
    assert "amount" not in model.model_.columns_used
    assert_array_equal(model.predict(table.assign(amount=1e9)), model.model_.risk(table) > 1e-8)
    assert not model.predict(table.assign(amount=5)).any()


def test_unseen_levels_are_counted_and_blanks_are_missing(make, payments):
    table, fraud = payments
    model = make().fit(table, fraud).model_
    new = table[:6].assign(shop=["kiosk", "app", "kiosk", "", None, "web"], age=0.0, amount=9.0)
    assert model.unseen_levels(new) == {"shop": 3}
    assert model.risk(new)[3] == model.risk(new)[4]
    assert make().fit(table.fillna({"shop": ""}), fraud).to_json() == model.to_json()


def test_a_constant_column_changes_nothing(make, payments):
    table, fraud = payments
    wider = table.assign(region=1, currency="EUR", note=None)
    assert_array_equal(*(make(COSTS).fit(t, fraud).predict_proba(table) for t in (table, wider)))


def test_fit_and_predict_leave_the_table_as_it_was(make, payments):
    table, fraud = payments
    before = table.copy(deep=True)
    make(COSTS).fit(table, fraud).predict(table)
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"costs": Costs(fn="Amount")}, "Did you mean 'amount'"),
        ({"costs": Costs(fn="shop")}, "'shop' must hold numbers"),
        ({"costs": Costs(fn="lost"), "ignore": ["lost"]}, "'lost' gives the label away"),
        ({"costs": [[0, 1], [5, 0]]}, "Costs.matrix"),
        ({"ignore": ["agee"]}, "Did you mean 'age'"),
        ({"ignore": ["amount", "age", "shop", "lost"]}, "No column is left"),
        ({"positive": "yes"}, "not one of the classes"),
    ],
)
def test_bad_settings_are_refused_by_name(make, payments, settings, cause):
    table, fraud = payments
    with pytest.raises(InputError, match=cause):
        make(**settings).fit(table.assign(lost=table["amount"] * fraud), fraud)


@pytest.mark.parametrize(
    ("labels", "weights", "cause"),
    [
        ([0, 1, None], None, "1 labels are missing"),
        (["ok", "fraud", " "], None, "1 labels are missing"),
        ([1, 1, 1], None, "only one class"),
        ([0, 1], None, "3 rows and there are 2 labels"),
        ([0, "1", 0], None, "mix text"),
        ([0, 1, 0], [1, -1, 1], "not negative"),
        ([0, 1, 0], [1, 0, 1], "only one class"),
    ],
)
def test_bad_labels_and_weights_are_refused(make, labels, weights, cause):
    with pytest.raises(InputError, match=cause):
        make().fit(pd.DataFrame({"x": [1, 2, 3]}), pd.Series(labels), weights)


def test_a_table_that_cannot_be_scored_is_refused(make, payments):
    table, fraud = payments
    model = make(COSTS).fit(table, fraud)
    for bad, cause in [
        (table.drop(columns="age"), "no column 'age'"),
        (table.assign(age="old"), "'age' must hold numbers"),
        (table.assign(amount=np.nan), "'amount' is missing"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.predict(bad)
        with pytest.raises(InputError, match=cause):
            model.model_.score_one(bad.iloc[0].to_dict())
