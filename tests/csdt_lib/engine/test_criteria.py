import numba
import numpy as np
from numpy.testing import assert_allclose
from scipy.special import xlogy

from csdt_lib.engine.criteria import Impurity, x_log_x
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.splitting import SplitRules


def test_the_logarithm_is_as_good_as_the_c_librarys():
    values = np.exp(np.random.default_rng(0).uniform(-40, 40, 5000))
    values = np.append(values, [1, 2, 0.5, np.sqrt(0.5), np.sqrt(2), 1 + 1e-15])
    compiled = numba.njit(lambda x: x_log_x(x))
    found = np.array([compiled(value) for value in values])
    assert_allclose(found / values, xlogy(values, values) / values, rtol=1e-15, atol=1e-14)
    assert compiled(0.0) == compiled(-1e-18) == 0


@Impurity
def squared_weight(sums, count, ridge, out):
    for k in range(count):
        out[k] = sums[0, k] ** 2


def test_the_grower_takes_a_criterion_defined_elsewhere(binned):
    stats = np.column_stack([np.ones(len(binned.bins)), np.full(len(binned.bins), 0.5)])
    tree = Grower(binned.layout, SplitRules(squared_weight, 1.0), 2, 2).grow(binned.bins, stats)
    whole, left, right = tree.totals[:, 0]
    assert tree.gains[0] == whole**2 - left**2 - right**2
    assert abs(left - right) < whole / 20
