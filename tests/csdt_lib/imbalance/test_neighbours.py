import logging

import numpy as np

from csdt_lib.imbalance import neighbours


def test_a_row_among_its_equals_is_never_its_own_neighbour():
    nearest = neighbours.nearest_rows(np.zeros((10, 2)), 3)
    assert nearest.shape == (10, 3)
    assert (nearest != np.arange(10)[:, None]).all()


def test_a_long_search_says_so_first_and_shows_progress(monkeypatch, caplog):
    points = np.random.default_rng(0).random((100, 2))
    whole = neighbours.nearest_rows(points, 3)
    monkeypatch.setattr(neighbours, "PAIRS_PER_BATCH", 4900)
    monkeypatch.setattr(neighbours, "LONG_WAIT_SECONDS", 0)
    monkeypatch.setattr(neighbours.progress, "propagate", True)
    with caplog.at_level(logging.DEBUG, "csdt.progress"):
        assert np.array_equal(neighbours.nearest_rows(points, 3), whole)
    assert "100 rows among 100 will take about" in caplog.messages[0]
    assert caplog.messages[1:] == ["Finding neighbours: 50%", "Finding neighbours: 100%"]
