"""Could chance alone explain a figure, or a difference between two methods?"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from csdt_lib.evaluation.results.figures import Interval
from csdt_lib.tables.columns import Floats, Integers

Z_95 = float(special.ndtri(0.975))
Scores = Sequence[float] | Floats


class TTest(NamedTuple):
    t: float
    degrees: float
    p_value: float  # two-sided


def wilson(rate: float, rows: float) -> Interval:
    """The 95% interval for a rate. Unlike SciPy's, it takes the mean counts of repeated tests.

    >>> [round(end, 3) for end in wilson(0.91, 100)]
    [0.838, 0.952]
    """
    pull = Z_95**2 / rows
    reach = Z_95 * math.sqrt(max(rate * (1 - rate), 0) / rows + pull / rows / 4)
    low, high = ((rate + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def margin(differences: Floats, units: Integers) -> float:
    """How far chance could move the sum of row-by-row differences, at 95%.

    Rows of one unit, such as a card, rise and fall together.
    """
    sums = np.bincount(units, differences)[np.bincount(units) > 0]
    return Z_95 * math.sqrt(len(sums) * sums.var())


def paired_t(first: Scores, second: Scores) -> TTest | None:
    """Two methods' scores on the same independent tests. None if they never differ."""
    return corrected_t(first, second, test_to_training=0)


def corrected_t(first: Scores, second: Scores, test_to_training: float) -> TTest | None:
    """Nadeau and Bengio's paired test, for folds whose training rows overlap.

    `test_to_training` is the size of a test over that of its training set: 1/4 for 5 folds.
    """
    differences = np.subtract(first, second)
    count = len(differences)
    if count < 2 or not differences.any():
        return None
    variance = differences.var(ddof=1) * (1 / count + test_to_training)
    return _t_test(differences.mean(), variance, count - 1)


def unpaired_t(first: Scores, second: Scores, welch: bool = False) -> TTest | None:
    """Two methods' scores on different tests. The degrees are the smaller side's, or Welch's."""
    counts = np.array([len(first), len(second)])
    if counts.min() < 2 or np.ptp([*first, *second]) == 0:
        return None
    variances = np.array([np.var(first, ddof=1), np.var(second, ddof=1)]) / counts
    degrees = counts.min() - 1
    if welch and variances.any():
        degrees = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    return _t_test(float(np.mean(first) - np.mean(second)), variances.sum(), degrees)


def _t_test(difference: float, variance: float, degrees: float) -> TTest:
    t = difference / math.sqrt(variance) if variance else math.copysign(math.inf, difference)
    return TTest(float(t), float(degrees), float(2 * stats.t.sf(abs(t), degrees)))
