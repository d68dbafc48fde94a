import numpy as np
import pytest
from numpy.testing import assert_allclose

from csdt_lib.engine.forest import leaves_of
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.engine.stumps import merge_stumps


def stump(column, goes_left, generator):
    columns, lefts = np.array([[column, LEAF, LEAF], [1, 0, 0]], np.int32)
    return Routes(columns, lefts, np.tile(goes_left, (3, 1))), generator.normal(size=3)


def total(trees, bins):
    return sum(values[leaves_of(routes, bins)] for routes, values in trees)


@pytest.mark.parametrize("seed", range(5))
def test_merging_keeps_the_sum_and_counts_each_cut_once(binned, up_to, seed):
    generator = np.random.default_rng(seed)
    tests = generator.integers([0, 1, 0], [4, 12, 2], size=(30, 3)).tolist()
    stumps = [stump(column, up_to(last, missing), generator) for column, last, missing in tests]
    merged = merge_stumps(stumps, binned)
    assert_allclose(total(merged, binned.bins), total(stumps, binned.bins), atol=1e-12)

    cuts = {(column, last) for column, last, _ in tests if column < 2}
    unmerged = sum(column >= 2 for column, _, _ in tests)
    assert len(merged) == 2 + unmerged
    assert sum(len(routes.splits) for routes, _ in merged) == len(cuts) + unmerged
    assert_allclose(total(merge_stumps(merged, binned), binned.bins), total(stumps, binned.bins))
