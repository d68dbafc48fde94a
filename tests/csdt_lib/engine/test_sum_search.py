import numpy as np
import pytest
from scipy.special import expit

from csdt_lib.engine.criteria import newton
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.sum_search import SumSearch
from csdt_lib.engine.tree_sum import Targets, TreeSum


def shrinking(binned, log_odds, max_splits):
    targets = Targets(np.ones(len(log_odds)), expit(log_odds), np.zeros(len(log_odds)))
    return SumSearch(TreeSum(binned, targets), SplitRules(newton, 0.5)).shrinking(max_splits)


def test_a_true_sum_of_tiny_trees_is_recovered(binned):
    up, down, gaps, _ = binned.bins.T
    log_odds = 2.0 * (up > 6) + 1.5 * (up > 6) * (down <= 4) - 1.0 * (gaps == 0) - 1
    model = next(shrinking(binned, log_odds, 3))
    assert np.abs(model.scores - log_odds).max() < 0.15


@pytest.mark.parametrize("seed", range(12))
def test_at_every_size_each_leaf_can_be_reached(binned, seed):
    """A cut that moved past one below it would leave a line that no row can meet."""
    generator, (up, _, gaps, _) = np.random.default_rng(seed), binned.bins.T
    log_odds = generator.normal(size=(7, 7))[up // 2, gaps // 2] + up / 2 - 3
    sizes = []
    for model in shrinking(binned, log_odds, 24):
        assert all(place.rows.any() for place in model.open_places())
        sizes.append(len(model.forks))
    assert 24 >= sizes[0] > 12
    assert sizes[-1] == 0
