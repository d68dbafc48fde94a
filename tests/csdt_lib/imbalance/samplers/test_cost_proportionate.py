import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs, InputError
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.sampler import Pool
from csdt_lib.imbalance.samplers.cost_proportionate import SAMPLER

# Frauds of 3, 55 and 105, then good rows.
ROWS = Rows(
    pd.DataFrame({"amount": np.repeat([3, 55, 105, 20], 5000)}),
    pd.Series(np.repeat([1, 1, 1, 0], 5000)),
)


def plan_by(costs):
    (plan,) = SAMPLER.plans(Pool(ROWS, ROWS.features, costs, positive=1, ratio=None, seed=0))
    return plan


def test_rows_stay_in_proportion_to_their_regret_and_then_count_alike_within_a_class():
    plan = plan_by(Costs(fn="amount", fp=10, tp=5))
    kind = plan.parent // 5000
    assert np.bincount(kind) / 5000 == pytest.approx([0, 0.5, 1, 0.1], abs=0.02)
    weights = np.bincount(kind, plan.times)
    assert weights[1] == pytest.approx(weights[2], rel=0.05)


def test_a_class_with_nothing_at_stake_is_named():
    with pytest.raises(InputError, match="no row of the class 0"):
        plan_by(Costs(fn="amount", fp=0))
