import numpy as np
import pytest

from csdt_lib.rough_sets.blocks import blocks_of, dependency, positive_region

COLUMNS = {"a": [0, 0, 1, 1, 2, 2], "b": [0, 1, 0, 1, 0, 0], "c": [0, 1, 0, 1, 1, 1]}
DECISION = np.array([0, 0, 0, 1, 1, 0])


def codes(names):
    return np.array([COLUMNS[name] for name in names], np.uint8).reshape(-1, 6)


def test_rows_equal_on_the_columns_share_a_block():
    assert blocks_of(codes("bc")).tolist() == [0, 1, 0, 1, 2, 2]


def test_the_positive_region_leaves_out_rows_that_contradict_each_other():
    assert positive_region(codes("abc"), DECISION).tolist() == [True] * 4 + [False] * 2


@pytest.mark.parametrize(
    ("names", "sixths"),
    [("abc", 4), ("ab", 4), ("ac", 4), ("a", 2), ("c", 2), ("bc", 2), ("b", 0), ("", 0)],
)
def test_dependency_in_the_worked_example(names, sixths):
    assert dependency(codes(names), DECISION) == pytest.approx(sixths / 6)
