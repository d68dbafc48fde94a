import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

from csdt_lib import BoostedTreesClassifier, CostSensitiveTreeClassifier, InputError

TRAINING = slice(5000)


@pytest.fixture(scope="module")
def smooth():
    """Values, labels and each row's true risk; only the first rows are for training."""
    generator = np.random.default_rng(0)
    values = generator.normal(size=(25_000, 6))
    risk = expit(values[:, :4] @ [1.5, 1, 1, -0.7] - 1.5)
    return values, generator.random(len(risk)) < risk, risk


@pytest.fixture(scope="module")
def booster(smooth):
    return BoostedTreesClassifier().fit(smooth[0][TRAINING], smooth[1][TRAINING])


def test_on_a_smooth_problem_it_comes_much_nearer_the_truth_than_a_tree(smooth, booster):
    values, labels, risk = smooth
    tree = CostSensitiveTreeClassifier().fit(values[TRAINING], labels[TRAINING])
    boosted, single = (
        np.mean((model.predict_proba(values)[:, 1] - risk)[TRAINING.stop :] ** 2)
        for model in (booster, tree)
    )
    assert boosted < single / 3


def test_on_noise_it_stops_early(smooth, booster):
    values, labels, _ = smooth
    on_noise = BoostedTreesClassifier().fit(values[TRAINING], labels[::-1][TRAINING])
    assert len(on_noise.model_.trees) < len(booster.model_.trees) / 2
    assert on_noise.predict_proba(values)[:, 1].std() < 0.02


def test_a_reason_names_the_columns_that_raise_the_risk_most_first(booster):
    rows = pd.DataFrame([[2, 1, -1, 1, 0, 0], [-1, -1, 1, -2.5, 0, 0]]).add_prefix("x")
    first, second = booster.model_.score_rows(rows)["reason"].str.split("; ")
    assert (first[:2], second[:2]) == (["x0", "x1"], ["x3", "x2"])
    assert not {"x2", "x3"} & set(first)


def test_many_classes_get_their_true_probabilities():
    generator = np.random.default_rng(0)
    values = generator.normal(size=(12_000, 3))
    chances = softmax(values @ generator.normal(size=(3, 5)) + np.arange(5) / 2, axis=1)
    labels = (generator.random((len(values), 1)) > chances.cumsum(axis=1)).sum(axis=1)
    ours = BoostedTreesClassifier().fit(values[:3000], labels[:3000]).predict_proba(values[3000:])
    assert log_loss(labels[3000:], ours) < 1.05 * log_loss(labels[3000:], chances[3000:])
    assert ours.mean(axis=0) == pytest.approx(chances.mean(axis=0), abs=0.02)


def test_a_plain_sequence_has_the_trees_and_leaves_asked_for(smooth):
    model = BoostedTreesClassifier(n_estimators=13, max_leaves=5).fit(*smooth[:2]).model_
    assert [len(tree.splits) for tree in model.trees] == [4] * 13


def test_groups_keep_copies_of_a_row_from_vouching_for_each_other():
    generator = np.random.default_rng(0)
    cards = np.arange(300).repeat(5)
    values, labels = generator.normal(size=(300, 4))[cards], (generator.random(300) < 0.3)[cards]
    new = generator.normal(size=(1000, 4))
    fooled, grouped = (
        BoostedTreesClassifier().fit(values, labels, groups=groups).predict_proba(new)[:, 1]
        for groups in (None, cards)
    )
    assert grouped.std() < fooled.std() / 3


@pytest.mark.parametrize(
    "settings",
    [{"n_estimators": 0}, {"max_leaves": 1}, {"learning_rate": 0}, {"learning_rate": "fast"}],
)
def test_a_senseless_setting_is_refused(settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))} must be"):
        BoostedTreesClassifier(**settings).fit([[0], [1]], [0, 1])
