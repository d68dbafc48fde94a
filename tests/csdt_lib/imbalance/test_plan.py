import numpy as np
import pandas as pd
import pytest

from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.rows import Rows

# Rows 0 and 2 as they are, then a row a quarter of the way from 0 to 1.
PLAN = Plan(np.array([0, 2, 0]), np.array([0, 2, 1]), np.array([0, 0, 0.25]), np.ones(3))


@pytest.mark.parametrize(
    ("values", "synthetic"),
    [
        ([0.5, 8.5, 3], 2.5),
        ([0, 9, 3], 2),
        ([0.0, 1.0, 1.0], 0.0),
        ([0.5, np.nan, 3], 0.5),
        ([np.nan, 0.5, 3], np.nan),
        ([0.5, np.inf, 3], 0.5),
        ([2**60 + 1, 2**60 + 1, 2**60 + 3], 2**60 + 1),
        (pd.array([2**53 + 1, None, 3], "Int64"), 2**53 + 1),
        (["near", "far", "other"], "near"),
    ],
)
def test_a_synthetic_cell(values, synthetic):
    rows = PLAN.table(pd.DataFrame({"x": values}), cost_columns=())
    expected = pd.DataFrame({"x": [values[0], values[2], synthetic]}, dtype=pd.Series(values).dtype)
    pd.testing.assert_frame_equal(rows, expected, check_exact=True)


def test_a_cost_s_divisor_is_never_rounded_to_zero():
    rows = PLAN.table(pd.DataFrame({"divisor": [-1, 3, 1]}), cost_columns=["divisor"])
    assert rows.divisor.tolist() == [-1, 1, -1]


def test_labels_weights_and_groups_follow_their_rows():
    real = Rows(pd.DataFrame({"x": [1, 2, 3]}), pd.Series([*"aab"]), np.array([1.0, 5.0, 7.0]))
    rows = PLAN.rows(real, ())
    assert (rows.labels.tolist(), rows.weights.tolist()) == ([*"aba"], [1, 7, 2])
    assert rows.groups.tolist() == [0, 2, 0]
    assert PLAN.prior_ratios(real).tolist() == [2, 1]
