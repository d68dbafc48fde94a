import numpy as np
import pandas as pd

from csdt_lib.imbalance import neighbours


def test_a_row_among_its_equals_is_never_its_own_neighbour():
    nearest = neighbours.nearest_rows(np.zeros((10, 2), np.float32), 3)
    assert nearest.shape == (10, 3)
    assert (nearest != np.arange(10)[:, None]).all()


def test_a_stranger_counts_only_if_it_is_nearer_than_enough_classmates():
    points = np.array([[0], [0], [0], [5], [0], [6]], np.float32)
    codes = np.array([0, 0, 0, 0, 1, 1])
    assert neighbours.nearest_strangers(points, codes, 0, 2).tolist() == [0, 1, 2, 5]
    assert neighbours.nearest_strangers(points, codes, 1, 2)[1] == 3


def test_every_column_is_on_one_scale():
    table = pd.DataFrame({"x": [1e9 + 1, np.nan, 1e9 + 3], "same": 7, "shop": [*"aab"]})
    points, apart = neighbours.points_of(table), 0.5**0.5
    expected = [[-1, 0, 0, apart, 0], [0, 0, 1, apart, 0], [1, 0, 0, 0, apart]]
    np.testing.assert_allclose(points, expected, rtol=1e-6)
