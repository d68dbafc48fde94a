import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from csdt_lib.engine.forest import leaves_of
from csdt_lib.engine.tree_sum import RIDGE, Targets, TreeSum

# Newton's steps stop within 0.02 nats of the optimum, which is a fifth of a standard error.
CLOSE = 0.03


@pytest.fixture
def build(binned, up_to):
    """Two trees, one of them with a second split."""
    generator = np.random.default_rng(0)
    up, down, gaps, _ = binned.bins.T
    chances = expit(1.5 * (up > 6) * (down <= 4) - (gaps > 3) + generator.normal(size=len(up)))
    weights = generator.uniform(0.2, 3, len(up))

    def build(offsets=0.0):
        model = TreeSum(binned, Targets(weights, chances, offsets + np.zeros(len(up))))
        model.add(model.root, 0, up_to(6), 1)
        model.add(model.root, 2, up_to(3, missing=True), 1)
        model.add(model.forks[0].sides[1], 1, up_to(4), 0)
        return model

    return build


def assert_equals_ridge_regression(model, terms):
    weights, chances, _ = model.targets
    expected = LogisticRegression(C=1 / RIDGE, tol=1e-10).fit(
        np.tile(terms, 2).T,
        np.repeat([1, 0], len(weights)),
        np.concatenate([weights * chances, weights * (1 - chances)]),
    )
    assert_allclose([fork.coefficient for fork in model.forks], expected.coef_[0], atol=CLOSE)
    assert_allclose(model.scores, expected.decision_function(np.transpose(terms)), atol=CLOSE)


def test_the_fit_equals_ridge_logistic_regression_after_every_change(build, binned, up_to):
    model, (up, down, gaps, _) = build(), binned.bins.T
    assert_equals_ridge_regression(model, [up > 6, gaps > 3, (up > 6) & (down <= 4)])
    model.move(model.forks[0], up_to(8))
    model.refit()
    assert_equals_ridge_regression(model, [up > 8, gaps > 3, (up > 8) & (down <= 4)])
    model.remove(model.forks[2])
    assert_equals_ridge_regression(model, [up > 8, gaps > 3])


def test_an_offset_is_taken_out_of_the_intercept(build):
    plain, shifted = build(), build(offsets=2.5)
    assert shifted.intercept == pytest.approx(plain.intercept - 2.5, abs=1e-6)
    assert_allclose(shifted.scores, plain.scores, atol=1e-6)


def test_the_trees_add_up_to_the_scores(build, binned):
    offsets = np.random.default_rng(1).normal(size=len(binned.bins))
    model = build(offsets)
    total = sum(values[leaves_of(routes, binned.bins)] for routes, values in model.trees())
    assert_allclose(model.intercept + total + offsets, model.scores, atol=1e-12)
