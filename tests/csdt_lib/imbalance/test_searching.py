import logging

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from csdt_lib.imbalance import searching


def points(count, axes, seed=0):
    return np.random.default_rng(seed).standard_normal((count, axes), np.float32)


@pytest.mark.parametrize(("count", "axes"), [(5, 1), (300, 2), (64, 9), (300, 31)])
def test_the_nearest_are_those_of_every_pair(count, axes):
    among, queries = points(count, axes), points(70, axes, seed=1)
    gaps = cdist(queries, among, "sqeuclidean")
    found = searching.search(among, queries, 4)
    assert np.array_equal(found.positions, gaps.argsort()[:, :4])
    np.testing.assert_allclose(found.distances, np.sort(gaps)[:, :4], rtol=1e-5)


@pytest.mark.parametrize("axes", [1, 9])
def test_where_the_points_run_out_the_distance_is_infinite(axes):
    found = searching.search(points(5, axes), points(3, axes), 6)
    assert np.isinf(found.distances).tolist() == [[False] * 5 + [True]] * 3


def test_a_long_search_says_so_first_and_shows_progress(monkeypatch, caplog):
    among = points(100, 2)
    whole = searching.search(among, among, 3)
    monkeypatch.setattr(searching, "PAIRS_PER_TASK", 0)
    monkeypatch.setattr(searching, "PAIRS_PER_BATCH", 0)
    monkeypatch.setattr(searching, "LONG_WAIT_SECONDS", 0)
    monkeypatch.setattr(searching.progress, "propagate", True)
    with caplog.at_level(logging.DEBUG, "csdt.progress"):
        assert np.array_equal(searching.search(among, among, 3), whole)
    assert "100 rows among 100 will take about" in caplog.messages[0]
    assert caplog.messages[1:] == ["Finding neighbours: 50%", "Finding neighbours: 100%"]
