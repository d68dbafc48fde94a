from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.tree import DecisionTreeClassifier

from csdt_lib import (
    AdaBoostTreesClassifier,
    BaggedTreesClassifier,
    C50Classifier,
    Costs,
    CostSensitiveTreeClassifier,
    ForestClassifier,
    InputError,
    MulticlassClassifier,
    StackedClassifier,
    VotedClassifier,
)
from csdt_lib.estimators.ensembles.multiclass import least_distance, sides_of

MEMBERS = [CostSensitiveTreeClassifier(max_leaves=n) for n in (2, 4)] + [C50Classifier()]


def drawn(seed, n_classes=2, rows=1000):
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(rows, 9)).round(1)
    signal = values[:, :3].sum(axis=1) + generator.normal(size=rows)
    return values, np.digitize(signal, np.linspace(1, -2, n_classes - 1)[::-1])


def says(model):
    return np.array(
        [np.abs([n.value for n in t.nodes if not n.split]).max() for t in model.model_.trees]
    )


@pytest.mark.parametrize("vote", ["soft", "hard", "savings"])
@pytest.mark.parametrize("make", [ForestClassifier, BaggedTreesClassifier])
def test_out_of_bag_error_is_the_error_on_new_rows(make, vote):
    model = make(n_estimators=30, vote=vote).fit(*drawn(0))
    assert model.score(*drawn(0)) > 0.97
    assert model.out_of_bag_.error == pytest.approx(
        1 - model.score(*drawn(1, rows=5000)), abs=0.035
    )


def test_only_a_forest_hides_columns_from_a_node():
    values = drawn(0)[0]
    for make, n_roots in [(BaggedTreesClassifier, range(1, 2)), (ForestClassifier, range(4, 10))]:
        model = make(n_estimators=20).fit(values, values[:, 4] > 0).model_
        assert len({tree.splits[0].column for tree in model.trees}) in n_roots


@pytest.mark.parametrize("n_classes", [2, 4])
def test_adaboost_is_scikit_learns_samme(n_classes):
    values, labels = drawn(0, n_classes)
    ours = AdaBoostTreesClassifier(n_estimators=15, max_leaves=2).fit(values, labels)
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=15).fit(
        values, labels
    )
    assert_allclose(says(ours), theirs.estimator_weights_, atol=1e-5)
    assert_array_equal(ours.predict(values), theirs.predict(values))


def test_m1_stops_when_a_tree_is_wrong_on_half_of_the_weight():
    sizes = [
        len(AdaBoostTreesClassifier(algorithm=name, max_leaves=2).fit(*drawn(0, 7)).model_.trees)
        for name in ("m1", "samme")
    ]
    assert sizes == [1, 50]


@pytest.mark.parametrize("algorithm", ["cost-start", "adac2"])
def test_cost_sensitive_boosting_follows_its_formulas(algorithm):
    values, labels = drawn(0)
    regret, expected = np.where(labels, 3.0, 1.0), []
    weights = regret if algorithm == "cost-start" else np.ones(len(labels))
    for _ in range(3):
        stump = DecisionTreeClassifier(max_depth=1).fit(values, labels, weights)
        wrong, weights = stump.predict(values) != labels, weights * regret ** (algorithm == "adac2")
        expected.append(np.log(weights[~wrong].sum() / weights[wrong].sum()) / 2)
        weights = weights * np.exp(np.where(wrong, expected[-1], -expected[-1]))
    model = AdaBoostTreesClassifier(Costs(fn=3), algorithm=algorithm, n_estimators=3, max_leaves=2)
    assert_allclose(says(model.fit(values, labels)) / 2, expected, atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        AdaBoostTreesClassifier(algorithm="cost-start"),
        AdaBoostTreesClassifier(algorithm="adac2"),
        ForestClassifier(n_estimators=20, vote="hard"),
        VotedClassifier(estimators=MEMBERS, vote="hard"),
        StackedClassifier(estimators=MEMBERS),
    ],
)
def test_votes_come_back_as_probabilities_at_the_base_rate(model):
    new, truth = drawn(1, rows=5000)
    risk = model.set_params(costs=Costs(fn=6)).fit(*drawn(0, rows=2000)).predict_proba(new)[:, 1]
    assert risk.mean() == pytest.approx(truth.mean(), rel=0.1)
    assert log_loss(truth, risk) < 0.85 * log_loss(truth, np.full(len(truth), truth.mean()))


def test_soft_voting_is_the_mean_and_hard_voting_the_majority():
    values, labels = drawn(0)
    alone = [member.fit(values, labels) for member in MEMBERS]
    soft, hard = (
        VotedClassifier(estimators=MEMBERS, vote=v).fit(values, labels) for v in ("soft", "hard")
    )
    assert_allclose(
        soft.predict_proba(values), np.mean([m.predict_proba(values) for m in alone], 0)
    )
    assert_array_equal(hard.predict(values), np.median([m.predict(values) for m in alone], 0))


def test_a_member_that_saves_nothing_has_no_say():
    members = [CostSensitiveTreeClassifier(max_leaves=1), C50Classifier()]
    model = VotedClassifier(estimators=members, vote="savings").fit(*drawn(0)).model_
    assert [np.max(member.weights) for member in model.members] == [0, 1]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_stacking_sees_through_a_member_that_learns_by_heart(n_classes):
    members = [ForestClassifier(n_estimators=1), CostSensitiveTreeClassifier()]
    model = StackedClassifier(estimators=members).fit(*drawn(0, n_classes))
    by_heart, sound = (np.ptp(member.weights) for member in model.model_.members)
    assert by_heart < sound
    new = drawn(1, n_classes)
    assert (
        log_loss(new[1], model.predict_proba(new[0]))
        < log_loss(new[1], members[1].fit(*drawn(0, n_classes)).predict_proba(new[0])) + 0.02
    )


@pytest.mark.parametrize(
    ("strategy", "meta"), [("one-vs-rest", OneVsRestClassifier), ("one-vs-one", OneVsOneClassifier)]
)
def test_many_classes_are_decided_as_by_scikit_learn(strategy, meta):
    values, labels = drawn(0, 4)
    ours = MulticlassClassifier(estimator=C50Classifier(), strategy=strategy).fit(values, labels)
    theirs = meta(C50Classifier()).fit(values, labels)
    scores = np.sort(
        theirs.decision_function(values).round()
        if "vs-one" in strategy
        else theirs.predict_proba(values)
    )
    is_clear = scores[:, -1] > scores[:, -2]  # it breaks ties in another way
    assert is_clear.mean() > 0.9
    assert_array_equal(ours.predict(values)[is_clear], theirs.predict(values)[is_clear])


@pytest.mark.parametrize("size", [3, 5, 8, 19, 100])
def test_codes_are_distinct_and_no_bit_is_constant(size):
    table = sides_of("codes", size, np.random.default_rng(0))
    assert np.ptp(table, axis=1).all()
    assert least_distance(table) == min((a != b).sum() for a, b in combinations(table.T, 2))
    assert least_distance(table) >= (2 if size == 3 else 5)


@pytest.mark.parametrize("strategy", ["codes", "hamming-codes"])
def test_codes_take_the_nearest_string(strategy):
    values, labels = drawn(0, 4)
    model = MulticlassClassifier(strategy=strategy).fit(values, labels)
    bits = np.array([each.risk(model._table(values)) for each in model.model_.scorer.members])
    bits = bits > 0.5 if strategy == "hamming-codes" else bits
    distances = np.abs(bits[:, :, None] - sides_of(strategy, 4, None)[:, None]).sum(axis=0)
    assert_allclose(distances[np.arange(len(values)), model.predict(values)], distances.min(axis=1))


def test_a_foreign_member_is_refused():
    with pytest.raises(InputError, match="csdt classifier, not LogisticRegression"):
        VotedClassifier(estimators=[LogisticRegression()]).fit(*drawn(0))


def test_a_members_own_costs_are_refused_and_not_dropped():
    with pytest.raises(InputError, match="Give the costs to the ensemble"):
        VotedClassifier(estimators=[C50Classifier(Costs(fn=5))]).fit(*drawn(0))


@pytest.mark.parametrize("make", [VotedClassifier, StackedClassifier, MulticlassClassifier])
def test_groups_reach_the_members(make, monkeypatch):
    seen, fit = [], C50Classifier._fit_model
    monkeypatch.setattr(
        C50Classifier,
        "_fit_model",
        lambda self, rows, *rest: seen.append(rows.groups) or fit(self, rows, *rest),
    )
    members = (
        {"estimator": C50Classifier()}
        if make is MulticlassClassifier
        else {"estimators": [C50Classifier()]}
    )
    make(**members).fit(*drawn(0, rows=200), groups=np.arange(200) // 4)
    assert {count for groups in seen for count in np.bincount(groups)} == {4}
