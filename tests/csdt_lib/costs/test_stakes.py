import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs
from csdt_lib.costs.stakes import Stakes

TABLE = pd.DataFrame({"amount": [100, 2, 30]})


def test_two_classes_with_the_positive_one_first():
    costs = Costs(fn="amount", fp=5, tp=5)
    stakes = Stakes.of(costs, TABLE, np.array([0, 0, 1]), ["bad", "good"], "bad")
    assert stakes.regret.tolist() == [95, -3, 5]
    assert stakes.savings(stakes.incurred(np.array([0, 1, 1]))) == pytest.approx(1 - 7 / 15)


def test_many_classes_with_weights():
    costs = Costs.matrix({("a", "c"): "amount"})
    stakes = Stakes.of(costs, TABLE, np.arange(3), [*"abc"], "a", np.array([1.0, 2.0, 4.0]))
    assert stakes.regret.tolist() == [50.5, 2, 4]
    assert stakes.baseline == 5
