"""How good a split is, from the summed statistics on its two sides."""

import math
from typing import Any

from csdt_lib.engine.compiling import inner
from csdt_lib.tables.columns import Floats

NEWTON = 0  # the weight is a second derivative, and the one response a gradient
LEFT_SUM = 1  # the one response is what the row loses by going left
# The weight, then that of each class after the first.
ENTROPY = 2  # in nats
GINI = 3
UNCERTAINTY = 4
# What predicting each class would cost.
DIRECT_COST = 5
# Sahin's. The regret of all rows and of the positive ones, then the number of each.
CS_DIRECT_COST = 6
CS_CLASS_PROBABILITY = 7
CS_GINI = 8
CS_INFORMATION_GAIN = 9

WHOLE = -1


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
    elif criterion == ENTROPY:  # on its own, so that the commonest case is compiled inline
        whole = impurity(criterion, left, total, WHOLE, True)
        for k in range(count):
            gains[k] = whole - _entropy(left, total, k, False) - _entropy(left, total, k, True)
    else:
        whole = impurity(criterion, left, total, WHOLE, True)
        for k in range(count):
            sides = impurity(criterion, left, total, k, False)
            gains[k] = whole - sides - impurity(criterion, left, total, k, True)


@inner
def impurity(criterion: int, parts: Floats, total: Floats, k: int, rest: Any) -> float:
    """Summed over the rows of `parts[:, k]`, or over the `rest` of `total`. WHOLE is no part."""
    if criterion == ENTROPY:
        return _entropy(parts, total, k, rest)
    weight = _sum(parts, total, 0, k, rest)
    if criterion >= CS_DIRECT_COST:
        share = _sum(parts, total, 3, k, rest) / _sum(parts, total, 2, k, rest)
        missed = _sum(parts, total, 1, k, rest)
        return (
            _sahin(criterion, missed, weight - missed, share) if 1e-12 < share < 1 - 1e-12 else 0.0
        )
    first, squares, least, largest = weight, 0.0, weight, 0.0
    for stat in range(1, len(total)):
        each = _sum(parts, total, stat, k, rest)
        first, squares = first - each, squares + each * each
        least, largest = min(least, each), max(largest, each)
    if criterion == DIRECT_COST:
        return least
    if criterion == UNCERTAINTY:
        return weight - max(first, largest)
    return weight - (squares + first * first) / weight if weight > 0 else 0.0


@inner
def is_pure(criterion: int, total: Floats) -> bool:
    """Whether one class holds all of the node, so that no split can gain."""
    if criterion < ENTROPY:
        return False
    first, largest = total[0], 0.0
    for stat in range(1, len(total)):
        first -= total[stat]
        largest = max(largest, total[stat])
    return max(first, largest) >= total[0] * (1 - 1e-12)  # type: ignore[no-any-return]


@inner
def x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@inner
def _newton(ridge: float, left: Floats, total: Floats, count: int, gains: Floats) -> None:
    curvature, gradient = total[0], total[1]
    whole = gradient * gradient / (curvature + ridge)
    for k in range(count):
        h, g = left[0, k], left[1, k]
        rest = gradient - g
        gains[k] = (g * g / (h + ridge) + rest * rest / (curvature - h + ridge) - whole) / 2


@inner
def _entropy(parts: Floats, total: Floats, k: int, rest: Any) -> float:
    first = _sum(parts, total, 0, k, rest)
    entropy = x_log_x(first)
    for stat in range(1, len(total)):
        each = _sum(parts, total, stat, k, rest)
        first, entropy = first - each, entropy - x_log_x(each)
    return entropy - x_log_x(first)


@inner
def _sahin(criterion: int, missed: float, alarmed: float, share: float) -> float:
    if criterion == CS_INFORMATION_GAIN:
        return min(-missed * math.log2(share), -alarmed * math.log2(1 - share))
    power = criterion - CS_DIRECT_COST
    return float(min(missed * share**power, alarmed * (1 - share) ** power))


@inner
def _sum(parts: Floats, total: Floats, stat: int, k: int, rest: Any) -> float:
    part = 0.0 if k == WHOLE else parts[stat, k]
    return float(total[stat] - part if rest else part)
