"""The money itself, for any number of classes."""

import numpy as np

from csdt_lib.engine.classic.candidates import IN_ORDER_OF_COST
from csdt_lib.engine.criteria import Impurity
from csdt_lib.estimators.textbook.criterion import Criterion
from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Floats


@Impurity
def _direct_cost(prices: Floats, count: int, ridge: float, out: Floats) -> None:
    """What predicting the cheapest class would cost."""
    for k in range(count):
        out[k] = prices[0, k]
        for stat in range(1, len(prices)):
            out[k] = min(out[k], prices[stat, k])


def _prices(training: Training) -> Floats:
    return np.asarray(training.stakes.by_decision * training.row_weights)


CRITERION = Criterion(
    impurity=_direct_cost, subsets=IN_ORDER_OF_COST, own_stats=_prices, falls_back=True
)
