"""What Sahin's four cost-sensitive criteria share."""

import math

import numpy as np

from csdt_lib.engine.classic.candidates import ANY_SUBSET
from csdt_lib.engine.compiling import inner
from csdt_lib.engine.criteria import Impurity
from csdt_lib.estimators.textbook.criterion import Criterion
from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Floats

BY_BITS = -1


@inner
def cheaper_mistake(sums: Floats, count: int, power: int, out: Floats) -> None:
    """A regret is scaled by a power of its class's share, or by its bits."""
    for k in range(count):
        missed, alarmed, share = sums[1, k], sums[0, k] - sums[1, k], sums[3, k] / sums[2, k]
        if not 1e-12 < share < 1 - 1e-12:
            out[k] = 0.0
        elif power == BY_BITS:
            out[k] = min(-missed * math.log2(share), -alarmed * math.log2(1 - share))
        else:
            out[k] = min(missed * share**power, alarmed * (1 - share) ** power)


def sahins(impurity: Impurity) -> Criterion:
    return Criterion(
        impurity=impurity,
        subsets=ANY_SUBSET,
        own_stats=_regrets_and_counts,
        falls_back=True,
        two_classes_only=True,
    )


def _regrets_and_counts(training: Training) -> Floats:
    mass, weights, actual = training.mass, training.row_weights, training.actual
    return np.array([mass, mass * actual, weights, weights * actual])
