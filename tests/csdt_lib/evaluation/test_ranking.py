import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from csdt_lib.evaluation.ranking import Ranking


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_figures_agree_with_scikit_learn_ties_included(decimals):
    random = np.random.default_rng(0)
    risk = random.random(500).round(decimals)
    actual = random.random(500) < 0.1 + risk / 2
    ranking = Ranking.of(risk, actual, actual * 1.0)
    assert ranking.auc == pytest.approx(roc_auc_score(actual, risk))
    assert ranking.average_precision == pytest.approx(average_precision_score(actual, risk))


def test_tied_rows_share_their_hits_and_money_pro_rata():
    risk = np.array([0.9] * 2 + [0.1] * 8)
    loss = np.array([0, 80.0, 20, 0, 0, 0, 0, 0, 0, 0])
    gains = Ranking.of(risk, loss > 0, loss).gains()
    points = dict(zip(gains.reviewed, zip(gains.cases, gains.money, strict=True), strict=True))
    assert [points[share] for share in (0, 0.1, 0.2, 0.6, 1)] == [
        (0, 0),
        (0.25, 0.4),
        (0.5, 0.8),
        (0.75, 0.9),
        (1, 1),
    ]


def test_a_mean_skips_the_rankings_that_are_undefined():
    risk, free = np.array([0.9, 0.1]), np.zeros(2)
    perfect, undefined = Ranking.of(risk, risk > 0.5, free), Ranking.of(risk, risk > 1, free)
    mean = Ranking.mean([perfect, undefined])
    assert (mean.auc, mean.average_precision, mean.gains().money) == (1, 1, None)
    assert mean.gains().cases == perfect.gains().cases
