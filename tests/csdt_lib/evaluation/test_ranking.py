import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from csdt_lib.costs.costs import Costs
from csdt_lib.evaluation.ranking import Ranking, card_precision, ranked
from csdt_lib.evaluation.truth import Truth


def rank(risk, amount):
    table = pd.DataFrame({"amount": amount})
    truth = Truth.of(table, table.amount > 0, Costs(fn="amount", fp=5, tp=5), [False, True], True)
    return ranked(truth, Ranking.of(np.array(risk), truth.is_case, truth.weights))


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_figures_agree_with_scikit_learn_ties_included(decimals):
    random = np.random.default_rng(0)
    risk = random.random(500).round(decimals)
    actual = random.random(500) < 0.1 + risk / 2
    ranking = Ranking.of(risk, actual, np.ones(500))
    assert ranking.auc == pytest.approx(roc_auc_score(actual, risk))
    assert ranking.average_precision == pytest.approx(average_precision_score(actual, risk))


def test_the_worked_decile_table():
    found = rank(np.linspace(1, 0, 1000), [9] * 60 + [0] * 800 + [9] * 140)
    top, whole = found.deciles[0], found.cumulative_deciles[-1]
    assert list(dict(top).values()) == pytest.approx([100, 60, 0.6, 0.3, 3])
    assert list(dict(whole).values()) == pytest.approx([1000, 200, 0.2, 1, 1])


def test_tied_rows_share_their_hits_and_money_pro_rata():
    found = rank([0.9] * 2 + [0.1] * 8, [0, 80, 20] + [0] * 7)
    gains, at = found.gains, found.gains.reviewed.index
    points = [(gains.cases[at(x)], gains.money[at(x)]) for x in (0, 0.1, 0.2, 0.6, 1)]
    assert points == [(0, 0), (0.25, 0.4), (0.5, 0.8), (0.75, 0.9), (1, 1)]
    assert (gains.outlay[at(0.2)], gains.profit[at(0.2)], gains.perfect_profit[at(0.2)]) == (
        10,
        70,
        90,
    )
    cost = dict(zip(found.thresholds, found.cost_at_threshold, strict=True))
    assert [cost[threshold] for threshold in (0.1, 0.11, 0.9, 0.91)] == [50, 30, 30, 100]


def test_card_precision_takes_each_cards_worst_row_and_drops_those_caught():
    day, card, risk, is_case = zip(
        *[(1, 0, 0.9, False), (1, 0, 0.1, True), (1, 1, 0.8, False), (1, 2, 0.2, True)],
        *[(2, 0, 0.9, True), (2, 1, 0.8, False), (2, 2, 0.5, True), (2, 3, 0.5, False)],
        strict=True,
    )
    when = pd.Series(pd.to_datetime(day, unit="D"))
    # One of two on the first day. On the second, cards 2 and 3 tie for the last place.
    assert card_precision(*map(np.array, (risk, is_case, card)), when, k=2) == (1 / 2 + 0.5 / 2) / 2
