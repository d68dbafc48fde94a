import numpy as np
from sklearn.neighbors import NearestNeighbors

from csdt_lib.imbalance.by_number import KnownNeighbours
from csdt_lib.imbalance.neighbours import nearest_rows


def test_known_neighbours_answer_as_scikit_learn_s_do():
    points = np.random.default_rng(0).normal(size=(30, 3)).astype(np.float32)
    ours, theirs = KnownNeighbours(nearest_rows(points, 2)), NearestNeighbors(n_neighbors=3)
    rows = np.array([7, 0, 29])
    _, expected = theirs.fit(points).kneighbors(points[rows])
    assert np.array_equal(ours.kneighbors(rows[:, None], return_distance=False), expected)
    assert (ours.kneighbors_graph(rows[:, None]) != theirs.kneighbors_graph(points[rows])).nnz == 0
