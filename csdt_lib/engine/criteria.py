"""How good a split is, from the summed statistics on its two sides. Gains are in nats."""

import math

from csdt_lib.engine.compiling import inner
from csdt_lib.tables.columns import Floats

ENTROPY = 0  # the responses are class shares
NEWTON = 1  # the weight is a second derivative, and the one response a gradient
LEFT_SUM = 2  # the one response is what the row loses by going left


@inner
def split_gains(
    criterion: int, ridge: float, left: Floats, total: Floats, count: int, gains: Floats
) -> None:
    """Fill `gains[k]` for the first `count` candidates, whose left sums are `left[:, k]`."""
    if criterion == NEWTON:
        _newton(ridge, left, total, count, gains)
    elif criterion == LEFT_SUM:
        for k in range(count):
            gains[k] = -left[1, k]
    else:
        _entropy(left, total, count, gains)


@inner
def is_pure(criterion: int, total: Floats) -> bool:
    """Whether one class holds all of the node, so that no split can gain."""
    if criterion != ENTROPY:
        return False
    first, largest = total[0], 0.0
    for stat in range(1, len(total)):
        first -= total[stat]
        largest = max(largest, total[stat])
    return max(first, largest) >= total[0] * (1 - 1e-12)  # type: ignore[no-any-return]


@inner
def _newton(ridge: float, left: Floats, total: Floats, count: int, gains: Floats) -> None:
    curvature, gradient = total[0], total[1]
    whole = gradient * gradient / (curvature + ridge)
    for k in range(count):
        h, g = left[0, k], left[1, k]
        rest = gradient - g
        gains[k] = (g * g / (h + ridge) + rest * rest / (curvature - h + ridge) - whole) / 2


@inner
def _entropy(left: Floats, total: Floats, count: int, gains: Floats) -> None:
    first_total, whole = total[0], -_x_log_x(total[0])
    for stat in range(1, len(total)):
        first_total -= total[stat]
        whole += _x_log_x(total[stat])
    whole += _x_log_x(first_total)
    for k in range(count):
        first = left[0, k]
        fit = -_x_log_x(first) - _x_log_x(total[0] - first)
        for stat in range(1, len(total)):
            first -= left[stat, k]
            fit += _x_log_x(left[stat, k]) + _x_log_x(total[stat] - left[stat, k])
        gains[k] = fit + _x_log_x(first) + _x_log_x(first_total - first) - whole


@inner
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0
