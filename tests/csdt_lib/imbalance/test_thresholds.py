import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.thresholds import cheapest_threshold, lift_threshold, theoretical_threshold

RANDOM = np.random.default_rng(0)
RISK = RANDOM.integers(1, 20, 300) / 20
ROWS = Rows(
    pd.DataFrame({"amount": RANDOM.uniform(0, 20, 300)}),
    pd.Series(RANDOM.random(300) < RISK**2),
    RANDOM.integers(1, 4, 300).astype(float),
)


@pytest.mark.parametrize(
    ("costs", "threshold"),
    [(Costs(fn=9, fp=1), 0.1), (Costs(fn=10, fp=3, tp=4, tn=1), 0.25), (Costs(fn=1, tp=2), None)],
)
def test_the_theoretical_threshold(costs, threshold):
    assert theoretical_threshold(ROWS.stakes(costs, True), ROWS.class_weights, 1) == threshold


def test_the_cheapest_threshold_is_the_best_of_all():
    stakes = ROWS.stakes(Costs(fn="amount", fp=6, tp=1), True)
    best = min(np.unique(RISK), key=lambda cut: stakes.incurred((cut <= RISK) * 1).sum())
    assert cheapest_threshold(RISK, stakes, 1) == best


def test_where_no_alert_pays_nothing_is_flagged():
    assert cheapest_threshold(RISK, ROWS.stakes(Costs(fn=1, tp=2), True), 1) > 1


@pytest.mark.parametrize(("share", "place"), [(0.1, 3), (0.11, 4), (0.001, 1), (0.99, 30)])
def test_a_lift_threshold_is_the_score_at_that_share_of_the_rows(share, place):
    assert lift_threshold(np.arange(30) / 100, np.ones(30), share) == (30 - place) / 100
