import numpy as np
import pandas as pd

from csdt_lib.rough_sets.discretise import MAX_LEVELS, discretise


def codes(values, classes=None):
    classes = np.zeros(len(values), np.intp) if classes is None else classes
    return discretise(pd.DataFrame({"x": values}), classes)[0]


def test_few_values_stay_apart_and_missing_is_a_level():
    assert codes([5, 5, 5, 5, 5, 7, np.nan, 9]).tolist() == [1, 1, 1, 1, 1, 2, 0, 3]
    assert codes(["b", "a", "a", None, ""]).tolist() == [2, 1, 1, 0, 0]
    assert codes([np.nan, np.nan]).tolist() == [0, 0]
    assert codes(pd.date_range("2024-01-01", periods=2)).tolist() == [0, 0]


def test_bins_hold_equal_shares():
    assert np.bincount(codes(np.arange(100.0))).tolist() == [0, 25, 25, 25, 25]


def test_the_rare_class_gets_cuts_of_its_own():
    values = np.arange(10_000.0)
    rare = values >= 9_990
    binned = codes(values, rare.astype(np.intp))
    assert set(binned[rare]).isdisjoint(binned[~rare])


def test_a_column_that_is_mostly_its_largest_value_is_still_cut():
    assert len(set(codes(np.minimum(np.arange(100.0), 10)))) == 2


def test_rare_levels_share_a_code():
    assert codes([f"level {number}" for number in range(1000)]).max() == MAX_LEVELS
