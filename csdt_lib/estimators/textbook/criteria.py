"""Each criterion by name: what it counts, how it chooses, and its usual tree."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine.classic.candidates import ANY_SUBSET, IN_ORDER_OF_COST, IN_ORDER_OF_RISK
from csdt_lib.engine.classic.chaid import Chaid
from csdt_lib.engine.classic.hunt import Chooser
from csdt_lib.engine.classic.quest import Quest
from csdt_lib.engine.compiling import inner
from csdt_lib.engine.criteria import Impurity, entropy, first_class, gini
from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Flags, Floats

_BY_BITS = -1


@Impurity
def _uncertainty(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    """The weight outside the largest class."""
    first_class(sums, count, out)
    for k in range(count):
        for stat in range(1, len(sums)):
            out[k] = max(out[k], sums[stat, k])
        out[k] = sums[0, k] - out[k]


@Impurity
def _direct_cost(prices: Floats, count: int, ridge: float, out: Floats) -> None:
    """What predicting the cheapest class would cost."""
    for k in range(count):
        out[k] = prices[0, k]
        for stat in range(1, len(prices)):
            out[k] = min(out[k], prices[stat, k])


@inner
def _cheaper_mistake(sums: Floats, count: int, power: int, out: Floats) -> None:
    """Sahin's impurities. A regret is scaled by a power of its class's share, or by its bits."""
    for k in range(count):
        missed, alarmed, share = sums[1, k], sums[0, k] - sums[1, k], sums[3, k] / sums[2, k]
        if not 1e-12 < share < 1 - 1e-12:
            out[k] = 0.0
        elif power == _BY_BITS:
            out[k] = min(-missed * math.log2(share), -alarmed * math.log2(1 - share))
        else:
            out[k] = min(missed * share**power, alarmed * (1 - share) ** power)


@Impurity
def _cs_direct_cost(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    _cheaper_mistake(sums, count, 0, out)


@Impurity
def _cs_class_probability(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    _cheaper_mistake(sums, count, 1, out)


@Impurity
def _cs_gini(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    _cheaper_mistake(sums, count, 2, out)


@Impurity
def _cs_information_gain(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    _cheaper_mistake(sums, count, _BY_BITS, out)


def _prices(training: Training) -> Floats:
    return np.asarray(training.stakes.by_decision * training.row_weights)


def _regrets_and_counts(training: Training) -> Floats:
    mass, weights, actual = training.mass, training.row_weights, training.actual
    return np.array([mass, mass * actual, weights, weights * actual])


@dataclass(frozen=True)
class Criterion:
    splits: tuple[str, ...] = ("binary", "multiway")  # those it can make, the usual one first
    pruning: str = "money"
    min_rows: int = 2
    impurity: Impurity = entropy
    subsets: int = IN_ORDER_OF_RISK
    weighs_costs: bool = True
    own_stats: Callable[[Training], Floats] | None = None  # one line each, in place of the classes'
    falls_back: bool = False
    by_ratio: bool = False  # C4.5's way, which also shares out missing values
    two_classes_only: bool = False
    by_significance: Callable[[Flags, int, float], Chooser] | None = None


def _sahins(impurity: Impurity) -> Criterion:
    return Criterion(
        impurity=impurity,
        subsets=ANY_SUBSET,
        own_stats=_regrets_and_counts,
        falls_back=True,
        two_classes_only=True,
    )


_ANY = ("multiway", "grouped", "binary")
CRITERIA = {
    "id3": Criterion(_ANY, "none", 1, weighs_costs=False),
    "c45": Criterion(_ANY, "pessimistic", weighs_costs=False, by_ratio=True),
    "cart": Criterion(pruning="cost-complexity", min_rows=1, impurity=gini, weighs_costs=False),
    "chaid": Criterion(("grouped",), "none", weighs_costs=False, by_significance=Chaid),
    "quest": Criterion(("binary",), "cost-complexity", weighs_costs=False, by_significance=Quest),
    "cost-entropy": Criterion(_ANY[::-1]),
    "cost-gini": Criterion(impurity=gini),
    "cost-uncertainty": Criterion(impurity=_uncertainty, subsets=ANY_SUBSET, falls_back=True),
    "direct-cost": Criterion(
        impurity=_direct_cost, subsets=IN_ORDER_OF_COST, own_stats=_prices, falls_back=True
    ),
    "cs-direct-cost": _sahins(_cs_direct_cost),
    "cs-class-probability": _sahins(_cs_class_probability),
    "cs-gini": _sahins(_cs_gini),
    "cs-information-gain": _sahins(_cs_information_gain),
}
