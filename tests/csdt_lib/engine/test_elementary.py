import numba
import numpy as np
from numpy.testing import assert_allclose
from scipy.special import xlogy

from csdt_lib.engine.elementary import MAX_POWER, exp, x_log_x


def test_the_logarithm_is_as_good_as_the_c_librarys():
    values = np.exp(np.random.default_rng(0).uniform(-40, 40, 5000))
    values = np.append(values, [1, 2, 0.5, np.sqrt(0.5), np.sqrt(2), 1 + 1e-15])
    compiled = numba.njit(lambda x: x_log_x(x))
    found = np.array([compiled(value) for value in values])
    assert_allclose(found / values, xlogy(values, values) / values, rtol=1e-15, atol=1e-14)
    assert compiled(0.0) == compiled(-1e-18) == 0


def test_the_exponential_is_as_good_as_the_c_librarys():
    generator, compiled = np.random.default_rng(0), numba.njit(lambda x: exp(x))
    values = np.append(generator.uniform(-MAX_POWER, MAX_POWER, 5000), generator.normal(size=5000))
    assert_allclose([compiled(value) for value in values], np.exp(values), rtol=4e-16)
    assert compiled(0.0) == 1
    assert compiled(-np.inf) == compiled(-MAX_POWER) > 0
    assert compiled(np.inf) == compiled(MAX_POWER) < np.inf
