import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from csdt_lib.engine.binning import BIN_LIMIT, MISSING_BIN, OTHER_BIN, Binner
from csdt_lib.engine.features import bin_table
from csdt_lib.engine.threads import SERIAL, Workers

SPREADS = {
    "normal": lambda z: z,
    "long tail": lambda z: np.exp(20 * z),
    "two tight clusters": lambda z: np.where(z > 0, 1e15 + 1000 * z, 1e-300 * z),
    "the whole range": lambda z: np.tanh(3 * z) * 1.7e308,
    "last digits": lambda z: 1 + (100 * z).round() * np.finfo(float).eps,
}


def searched(edges, values):
    values = values.astype(np.float64)
    return np.where(np.isnan(values), MISSING_BIN, 1 + np.searchsorted(edges, values))


@pytest.mark.parametrize("n_edges", [0, 1, 8, 9, 127, 254])
@pytest.mark.parametrize("spread", SPREADS)
def test_bins_equal_searchsorted_on_and_beside_every_edge(n_edges, spread):
    edges = np.unique(SPREADS[spread](np.random.default_rng(n_edges).normal(size=n_edges)))
    beside = [np.nextafter(edges, side) for side in (-np.inf, np.inf)]
    values = np.concatenate([edges, *beside, [np.nan, np.inf, -np.inf, 0]])
    bins = Binner([edges]).bin_all([values], len(values), SERIAL)
    assert_array_equal(bins[:, 0], searched(edges, values))


def test_any_dtype_is_binned_across_blocks_and_threads():
    n_rows, edges = 150_001, np.arange(100) / 10
    values = np.random.default_rng(0).integers(0, 120, 2 * n_rows)[::2]
    columns = [(values / 10).astype(np.float32), values, values.astype(np.uint8), values > 60]
    with Workers(3) as workers:
        bins = Binner([edges] * 4 + [None]).bin_all([*columns, values], n_rows, workers)
    assert_array_equal(bins.T, [*(searched(edges, each) for each in columns), values])


def test_of_too_many_levels_the_frequent_ones_keep_their_own_bins():
    shops = [f"once {k}" for k in range(400)] + ["zoo"] * 50 + [None]
    table = pd.DataFrame({"shop": shops})
    binned = bin_table(table, {"shop": 0}, [np.arange(len(shops))], SERIAL)
    bins = binned.bins[:, 0]
    assert binned.features[0].n_bins == BIN_LIMIT
    assert bins[-2:].tolist() == [BIN_LIMIT - 1, MISSING_BIN]
    assert np.count_nonzero(bins == OTHER_BIN) == 401 - 254
