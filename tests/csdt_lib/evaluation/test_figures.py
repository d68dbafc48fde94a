import numpy as np
import pandas as pd
import pytest

from csdt_lib.costs.costs import Costs
from csdt_lib.evaluation.figures import Truth
from csdt_lib.evaluation.results import Confusion


def figures(actual, flagged, amount, fee=5):
    costs = Costs(fn="amount", fp=fee, tp=fee).per_row(pd.DataFrame({"amount": amount}))
    truth, flagged = Truth.of(np.array(actual, bool), costs), np.array(flagged, float)
    return truth.figures(flagged, truth.ranking(flagged))


def test_the_worked_example():
    actual, flagged = [1] * 5 + [0] * 95, [1, 1, 1, 0, 0] + [1] * 7 + [0] * 88
    result = figures(actual, flagged, [100, 100, 100, 60, 40] + [10] * 95)
    assert result.confusion == Confusion(tp=3, fp=7, fn=2, tn=88)
    assert (result.alerts, result.precision, result.recall) == (10, 0.3, 0.6)
    assert (result.baseline, result.baseline_cost, result.model_cost) == ("pass all", 400, 150)
    assert (result.money_saved, result.savings, result.money_caught) == (250, 0.625, 0.75)


def test_the_baseline_is_the_cheaper_constant_decision():
    result = figures([1, 0, 0, 0], [1, 0, 0, 0], [100] * 4)
    assert (result.baseline, result.baseline_cost, result.savings) == ("flag all", 20, 0.75)


def test_rows_without_positives_give_undefined_figures_not_zeros():
    result = figures([0, 0, 0], [0, 0, 0], [10] * 3)
    undefined = {name for name, figure in result if figure is None}
    assert undefined == {
        "savings",
        "precision",
        "recall",
        "money_caught",
        "auc",
        "average_precision",
    }


def test_a_refund_does_not_push_the_money_caught_above_one():
    assert figures([1, 1, 0], [1, 0, 0], [100, -40, 10]).money_caught == pytest.approx(1)
