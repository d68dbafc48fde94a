"""Each criterion by name: what it counts, how it chooses, and its usual tree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine import criteria as impurities
from csdt_lib.engine.classic.chaid import Chaid
from csdt_lib.engine.classic.hunt import Chooser
from csdt_lib.engine.classic.quest import Quest
from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Flags, Floats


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
    impurity: int = impurities.ENTROPY
    weighs_costs: bool = True
    own_stats: Callable[[Training], Floats] | None = None  # one line each, in place of the classes'
    falls_back: bool = False
    by_ratio: bool = False  # C4.5's way, which also shares out missing values
    two_classes_only: bool = False
    by_significance: Callable[[Flags, int, float], Chooser] | None = None


def _sahins(impurity: int) -> Criterion:
    return Criterion(
        impurity=impurity, own_stats=_regrets_and_counts, falls_back=True, two_classes_only=True
    )


_ANY = ("multiway", "grouped", "binary")
CRITERIA = {
    "id3": Criterion(_ANY, "none", 1, weighs_costs=False),
    "c45": Criterion(_ANY, "pessimistic", weighs_costs=False, by_ratio=True),
    "cart": Criterion(
        pruning="cost-complexity", min_rows=1, impurity=impurities.GINI, weighs_costs=False
    ),
    "chaid": Criterion(("grouped",), "none", weighs_costs=False, by_significance=Chaid),
    "quest": Criterion(("binary",), "cost-complexity", weighs_costs=False, by_significance=Quest),
    "cost-entropy": Criterion(_ANY[::-1]),
    "cost-gini": Criterion(impurity=impurities.GINI),
    "cost-uncertainty": Criterion(impurity=impurities.UNCERTAINTY, falls_back=True),
    "direct-cost": Criterion(impurity=impurities.DIRECT_COST, own_stats=_prices, falls_back=True),
    "cs-direct-cost": _sahins(impurities.CS_DIRECT_COST),
    "cs-class-probability": _sahins(impurities.CS_CLASS_PROBABILITY),
    "cs-gini": _sahins(impurities.CS_GINI),
    "cs-information-gain": _sahins(impurities.CS_INFORMATION_GAIN),
}
