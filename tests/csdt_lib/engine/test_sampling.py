import numpy as np
import pytest
from numpy.testing import assert_allclose

from csdt_lib.engine.sampling import draw_by_importance

DRAWS = 2000


@pytest.mark.parametrize("spread", [0.1, 1, 2])
def test_every_row_keeps_its_weight_on_average(spread):
    generator = np.random.default_rng(0)
    importance, weights = generator.lognormal(0, spread, 60) + 0.2, generator.uniform(0.5, 3, 60)
    drawn = np.zeros((DRAWS, 60))
    for line in drawn:
        rows, raised = draw_by_importance(importance, weights, 20, generator)
        line[rows] = raised
    errors = np.abs(drawn.mean(axis=0) - weights)
    assert (errors <= 4 * drawn.std(axis=0) / np.sqrt(DRAWS) + 1e-9).all()
    assert 17 < np.count_nonzero(drawn) / DRAWS < 20.5


def test_rows_that_matter_most_are_all_drawn_and_the_rest_share_what_is_left():
    importance = np.where(np.arange(100_000) < 500, 1e4, 1)
    rows, raised = draw_by_importance(importance, np.ones(100_000), 2000, np.random.default_rng(0))
    assert rows[:500].tolist() == list(range(500))
    assert_allclose(raised, np.where(rows < 500, 1, 99_500 / 1500))


def test_within_the_budget_every_row_of_any_importance_is_kept_as_it_is():
    importance, weights = np.array([1e-9, 0, 5]), np.array([2.0, 3, 4])
    rows, raised = draw_by_importance(importance, weights, 2, np.random.default_rng(0))
    assert (rows.tolist(), raised.tolist()) == ([0, 2], [2, 4])
