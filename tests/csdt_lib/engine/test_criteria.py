import numpy as np

from csdt_lib.engine.criteria import Impurity
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.splitting import SplitRules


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
