import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from csdt_lib import C50Classifier, Costs, CostSensitiveTreeClassifier, InputError, rules_from


def loans(seed, rows=1500, noise=0.1):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.random((rows, 6))).add_prefix("x")
    table["trade"] = generator.choice(list("abcdef"), rows)
    truth = (table["x0"] + table["x1"] > 1.2) | (
        table["trade"].isin(["a", "d"]) & (table["x2"] > 0.5)
    )
    return table, truth.to_numpy() ^ (generator.random(rows) < noise)


@pytest.mark.parametrize("options", [{}, {"rules": True}, {"trials": 10}, {"exact": True}])
@pytest.mark.parametrize("kind", ["gap", "no gap", "level"])
def test_nine_separable_frauds_in_ten_thousand_are_found_without_costs(options, kind):
    table = pd.DataFrame(np.random.default_rng(0).random((10_000, 3))).add_prefix("x")
    fraud = (table["x1"].rank() > 9991).to_numpy()
    table["x1"] = {
        "gap": table["x1"] + fraud,
        "no gap": table["x1"],
        "level": np.where(fraud, "a", "b"),
    }[kind]
    assert_array_equal(C50Classifier(**options).fit(table, fraud).predict(table), fraud)


def test_a_leafs_probability_adds_the_prior_as_one_row(weather):
    model = C50Classifier(name="Golf").fit(*weather)
    assert model.n_leaves_ == 5
    assert model.predict_proba(weather[0][5:6])[0, 1] == pytest.approx((4 + 9 / 14) / 5, abs=1e-3)
    assert model.to_text().startswith("Golf\n")
    assert "(cover 4, confidence 0.929, lift 1.44 for yes)" in model.to_text()
    assert model.model_.usage == {"outlook": 1, "humid": 0.3571, "windy": 0.3571}


def test_an_unknown_value_takes_every_branch_in_training_and_in_prediction():
    table = pd.DataFrame({"x": ["a"] * 30 + ["b"] * 10 + [None] * 8})
    model = C50Classifier().fit(table, [0] * 30 + [1] * 10 + [0, 1] * 4)
    rules = model.model_.rules()
    assert [rule.rows for rule in rules] == [36, 12]
    assert rules[0].value == pytest.approx((3 + 14 / 48) / 37, abs=1e-4)
    mixed = 0.75 * rules[0].value + 0.25 * rules[1].value
    assert_allclose(model.predict_proba(pd.DataFrame({"x": [None, "new"]}))[:, 1], mixed)


def test_without_fractions_a_gap_is_a_value():
    table, labels = pd.DataFrame({"x": [1.0, np.nan] * 20}), [0, 1] * 20
    assert C50Classifier().fit(table, labels).n_leaves_ == 1
    assert C50Classifier(fractional=False).fit(table, labels).score(table, labels) == 1


def test_levels_are_grouped_unless_that_is_turned_off():
    table = pd.DataFrame({"x": list("abcdef") * 20})
    labels = table["x"].isin(["a", "c", "d"])
    assert [C50Classifier(grouping=on).fit(table, labels).n_leaves_ for on in (True, False)] == [
        2,
        6,
    ]


def test_a_column_that_names_the_rows_is_ignored_unless_all_do():
    table, labels = loans(0, 200)
    table["pair"] = pd.Series(labels.argsort(kind="stable").argsort() // 3).astype(str)
    assert "pair" not in C50Classifier().fit(table, labels).model_.columns_used
    assert C50Classifier().fit(table[["pair"]], labels).n_leaves_ > 1


@pytest.mark.parametrize(
    ("gentler", "harsher"),
    [
        ({"pruning": False}, {"global_pruning": False}),
        ({"global_pruning": False}, {}),
        ({"severity": 55}, {"severity": 99.9}),
        ({}, {"min_records": 40}),
        ({"favour": "accuracy"}, {"favour": "generality"}),
    ],
)
def test_each_option_prunes_as_it_says(gentler, harsher):
    larger, smaller = (
        C50Classifier(**each).fit(*loans(0, noise=0.2)) for each in (gentler, harsher)
    )
    assert smaller.n_leaves_ < larger.n_leaves_


def test_the_simple_mode_is_a_setting_of_the_expert_one():
    simple, expert = (
        C50Classifier(favour="generality", noise=15),
        C50Classifier(severity=85, min_records=8),
    )
    assert simple.fit(*loans(0)).to_json() == expert.fit(*loans(0)).to_json()


def test_winnowing_drops_noise_and_keeps_the_rest():
    table, labels = loans(0)
    table = table.join(
        pd.DataFrame(np.random.default_rng(1).random((len(table), 30))).add_prefix("z")
    )
    plain, winnowed = (
        set(C50Classifier(winnow=on).fit(table, labels).model_.columns_used) for on in (False, True)
    )
    assert winnowed >= {"x0", "x1", "x2", "trade"}
    assert len(winnowed) < len(plain)


def test_trials_do_better_than_one_tree_and_stay_calibrated():
    new, truth = loans(1, 5000, noise=0.02)
    one, ten = (C50Classifier(trials=n).fit(*loans(0, 600, noise=0.02)) for n in (1, 10))
    assert len(ten.model_.members) == 10
    assert ten.score(new, truth) > one.score(new, truth)
    assert ten.predict_proba(new).max(axis=1).mean() == pytest.approx(
        ten.score(new, truth), abs=0.03
    )


def test_boosting_stops_at_a_flawless_trial(weather):
    assert len(C50Classifier(trials=10).fit(*weather).model_.members) == 1


def test_cross_validation_estimates_new_rows_and_leaves_the_model_alone():
    model = C50Classifier(Costs(fn=3), cross_validate=10).fit(*loans(0))
    new, truth = loans(1, 5000)
    error, cost, size = model.cross_validation_
    assert error.mean == pytest.approx(1 - model.score(new, truth), abs=0.04)
    assert error.standard_error == pytest.approx(np.sqrt(0.18 * 0.82 / 1500), rel=0.5)
    assert error.mean < cost.mean < 3 * error.mean
    assert size.mean == pytest.approx(model.n_leaves_, rel=0.4)
    assert model.to_json() == C50Classifier(Costs(fn=3)).fit(*loans(0)).to_json()


@pytest.mark.parametrize("options", [{}, {"rules": True}, {"trials": 5}])
def test_costs_by_row_find_a_risk_that_is_never_the_likelier_class(options):
    generator = np.random.default_rng(0)
    table = pd.DataFrame(
        {"abroad": generator.random(8000) < 0.1, "amount": generator.uniform(5, 200, 8000)}
    )
    fraud = generator.random(8000) < np.where(table["abroad"], 0.2, 0.005)
    assert C50Classifier(**options).fit(table, fraud).n_splits_ <= 1
    model = C50Classifier(Costs(fn="amount", fp=5, tp=5), ignore="amount", **options).fit(
        table, fraud
    )
    new = pd.DataFrame({"abroad": [True, True, False], "amount": [10, 150, 150]})
    assert model.predict(new).tolist() == [False, True, False]
    assert model.predict_proba(new)[0, 1] == pytest.approx(0.2, abs=0.04)


def test_rules_drop_the_conditions_that_a_tree_must_repeat():
    values = np.random.default_rng(0).integers(2, size=(800, 4)).astype(bool)
    labels = (values[:, 0] & values[:, 1]) | (values[:, 2] & values[:, 3])
    model = C50Classifier(rules=True).fit(values, labels)
    assert model.score(values, labels) == 1
    assert model.n_rules_ < C50Classifier().fit(values, labels).n_leaves_
    for rule, covered in zip(model.model_.rules(), model.model_.covers(values), strict=True):
        assert (len(rule.conditions), rule.rows) == (2, covered.sum())
        assert rule.confidence == pytest.approx((rule.rows + 1) / (rule.rows + 2), abs=1e-4)


def test_the_class_with_most_votes_wins_and_a_gap_fails_a_condition():
    table, labels = loans(0, noise=0.2)
    model = C50Classifier(rules=True).fit(table, labels).model_
    new = loans(1)[0].mask(np.random.default_rng(0).random(table.shape) < 0.3)
    votes = np.zeros((len(new), 2))
    for tree, covered in zip(model.trees, model.covers(new), strict=True):
        assert new.loc[covered, [split.column for split in tree.splits]].notna().all(axis=None)
        votes[covered, tree.output] += tree.vote
    expected = np.where(votes.any(axis=1), votes.argmax(axis=1), np.argmax(model.voting.default))
    assert_array_equal(model.decide(new), expected)


def test_any_tree_gives_a_rule_set():
    table, labels = loans(0)
    tree = CostSensitiveTreeClassifier().fit(table, labels)
    rules = rules_from(tree.model_, table, labels)
    assert rules == CostSensitiveTreeClassifier(rules=True).fit(table, labels).model_
    assert 0 < rules.n_rules_ <= tree.n_leaves_
    assert (rules.predict(loans(1)[0]) == loans(1)[1]).mean() > tree.score(*loans(1)) - 0.02
    with pytest.raises(InputError, match="from one tree"):
        rules_from(rules, table, labels)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"favour": "accuracy", "severity": 60}, "simple mode"),
        ({"pruning": False, "global_pruning": True}, "pruning=False"),
        ({"severity": 101}, "severity must be"),
        ({"trials": 0}, "trials must be"),
    ],
)
def test_options_that_make_no_sense_are_refused_by_name(weather, options, cause):
    with pytest.raises(InputError, match=cause):
        C50Classifier(**options).fit(*weather)


def test_rules_with_costs_keep_the_base_rate():
    table, labels = loans(0, 3000, noise=0.03)
    labels = labels & (np.arange(3000) % 4 == 0)
    model = CostSensitiveTreeClassifier(Costs(fn=15), rules=True).fit(table, labels)
    assert model.predict_proba(table)[:, 1].mean() == pytest.approx(labels.mean(), rel=0.02)
