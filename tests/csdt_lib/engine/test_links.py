import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, log_softmax, softmax

from csdt_lib.engine.links import log_loss, logistic, probabilities_of, softplus

SCORES = np.random.default_rng(0).normal(scale=20, size=(4, 500))


@pytest.mark.parametrize("scores", [SCORES, SCORES.T, SCORES[0, ::3]])
def test_the_links_agree_with_scipys_in_any_layout(scores):
    assert_allclose(logistic(scores), expit(scores), rtol=1e-14)
    assert_allclose(softplus(scores), np.logaddexp(0, scores), atol=1e-13)


def test_even_odds_are_exactly_a_half_and_vast_ones_do_not_overflow():
    assert_allclose(logistic(np.array([-1e12, 0, 1e12])), [0, 0.5, 1], rtol=0, atol=1e-300)


@pytest.mark.parametrize("order", "CF")
def test_many_classes_agree_with_scipy(order):
    scores = np.asarray(SCORES, order=order)
    targets, weights = np.arange(4)[:, None] == np.arange(500) % 4, np.linspace(0, 2, 500)
    assert_allclose(probabilities_of(scores), softmax(scores, axis=0), rtol=1e-14)
    expected = -(weights * targets * log_softmax(scores, axis=0)).sum()
    assert log_loss(scores, targets, weights) == pytest.approx(expected, rel=1e-13)
