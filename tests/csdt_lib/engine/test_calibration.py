import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.calibration import MAX_PULL_ROWS, STEP_VARIANCE, shrunk_shares
from csdt_lib.engine.routing import LEAF, Routes

STUMP = Routes(np.int32([0, LEAF, LEAF]), np.int32([1, 0, 0]), np.zeros((3, BIN_LIMIT), np.uint8))


@pytest.mark.parametrize("rest", [(10**7, 3), (1000, 30), (50, 50)])
@pytest.mark.parametrize("leaf", [(0, 9), (9, 0), (1, 1), (300, 4), (10**6, 0), (10**6, 10**4)])
def test_a_leafs_rate_is_the_most_probable_one(leaf, rest):
    counts = np.array([np.add(leaf, rest), leaf, rest], float)
    start = logit(counts[0, 1] / counts[0].sum())

    def slope(log_odds):
        pull = np.clip((log_odds - start) / STEP_VARIANCE, -MAX_PULL_ROWS, MAX_PULL_ROWS)
        return leaf[1] - sum(leaf) * expit(log_odds) - pull

    rate = expit(brentq(slope, -60, 60))
    assert shrunk_shares(STUMP, counts)[1] == pytest.approx([1 - rate, rate], rel=1e-7)
