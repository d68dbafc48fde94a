import numpy as np
import pandas as pd
import pytest

from csdt_lib.rough_sets.discretise import discretise
from csdt_lib.settings.preparation import MAX_BINS


def codes(values, classes=None, method="frequency"):
    classes = np.zeros(len(values), np.intp) if classes is None else classes
    return discretise(pd.DataFrame({"x": values}), classes, method)[0]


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
    assert codes([f"level {number}" for number in range(1000)]).max() == MAX_BINS


def test_equal_width_cuts_the_finite_range():
    values = [0, 1, 2.5, 2.6, 9, 10, np.inf, np.nan]
    assert codes(values, method="width").tolist() == [1, 1, 1, 2, 4, 4, 4, 0]


def test_entropy_cuts_fall_where_the_class_changes():
    values = np.arange(300.0)
    classes = np.digitize(values, [40, 220]) % 2
    assert np.bincount(codes(values, classes, "entropy")).tolist() == [0, 40, 180, 80]


@pytest.mark.parametrize(("classes", "n_bins"), [([0, 0, 0, 1, 1, 1], 2), ([0, 0, 1, 0, 1, 1], 1)])
def test_an_entropy_cut_must_pay_for_its_description(classes, n_bins):
    # The first gains 6 bits at a price of 3.13; the second 2.75 at a price of 4.75.
    assert codes(np.arange(6), np.array(classes), "entropy").max() == n_bins


def test_entropy_leaves_noise_whole():
    random = np.random.default_rng(0)
    assert codes(random.random(5000), random.integers(3, size=5000), "entropy").max() == 1


@pytest.mark.parametrize("method", ["frequency", "width", "entropy"])
@pytest.mark.parametrize("values", [[np.nan] * 4, [3.0] * 4, [True] * 4])
def test_a_column_with_nothing_to_cut_is_one_level(method, values):
    assert len(set(codes(values, np.array([0, 0, 1, 1]), method))) == 1
