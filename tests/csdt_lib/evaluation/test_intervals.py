import numpy as np
import pandas as pd
import pytest

from csdt_lib.costs.costs import Costs
from csdt_lib.evaluation.figures import Judged, figures
from csdt_lib.evaluation.intervals import intervals
from csdt_lib.evaluation.truth import Truth


def judged(rows, seed):
    """A fixed rule on payments with skewed amounts, so that many rows give its true figures."""
    random = np.random.default_rng(seed)
    risk = random.choice([0.005, 0.02, 0.1, 0.6], rows, p=[0.7, 0.2, 0.07, 0.03])
    table = pd.DataFrame({"amount": random.lognormal(3.5, 1, rows)})
    labels, costs = pd.Series(random.random(rows) < risk), Costs(fn="amount", fp=5, tp=5)
    truth = Truth.of(table, labels, costs, [False, True], True)
    return Judged(
        truth,
        (risk * table.amount > 5).to_numpy(int),
        np.c_[1 - risk, risk],
        np.zeros((len(risk), 2)),
    )


def test_the_intervals_cover_the_truth_in_90_to_99_of_100_runs():
    truth, runs = figures(judged(2_000_000, seed=100)), (judged(5000, seed) for seed in range(100))
    found = [dict(intervals(each, figures(each), np.arange(5000))) for each in runs]
    for name in ("savings", "money_caught", "precision", "recall", "auc", "average_precision"):
        covered = sum(each[name][0] <= getattr(truth, name) <= each[name][1] for each in found)
        assert 90 <= covered <= 99, name


def test_repeating_each_cards_rows_does_not_narrow_the_interval_of_savings():
    once, cards = judged(5000, seed=0), np.arange(5000)
    repeated = once.take(cards.repeat(4))
    expected = intervals(once, figures(once), cards).savings
    assert intervals(repeated, figures(repeated), cards.repeat(4)).savings == pytest.approx(
        expected
    )


def test_chance_in_training_widens_every_interval_as_nadeau_and_bengio_say():
    answers, rows = judged(50_000, seed=0), np.arange(50_000)
    plain, five_fold = (intervals(answers, figures(answers), rows, ratio) for ratio in (0, 5 / 4))
    for (name, narrow), (_, wide) in zip(plain, five_fold, strict=True):
        assert np.ptp(wide) / np.ptp(narrow) == pytest.approx(1.5, abs=0.15), name
