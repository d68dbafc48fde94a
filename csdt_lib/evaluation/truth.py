"""What some rows really were, and what each decision on them costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.costs.stakes import Stakes
from csdt_lib.errors import InputError
from csdt_lib.tables.columns import Flags, Floats, Integers


@dataclass(frozen=True)
class Truth:
    """Classes and decisions are positions in `classes`."""

    classes: tuple[Label, ...]
    positive: int
    actual: Integers
    costs: Floats  # by row, then by decision
    weights: Floats

    @classmethod
    def of(
        cls,
        features: pd.DataFrame,
        labels: pd.Series,
        costs: Costs,
        classes: Sequence[Label],
        positive: Label,
    ) -> "Truth":
        actual = pd.Index(classes).get_indexer(pd.Index(labels))
        if (actual < 0).any():
            stranger = labels.tolist()[actual.argmin()]
            raise InputError(f"The label {stranger!r} is none of the classes {list(classes)}.")
        actual, weights = actual.astype(np.int16), np.broadcast_to(1.0, len(actual))
        by_decision = Stakes.of(costs, features, actual, classes, positive).by_decision.T
        return cls(tuple(classes), classes.index(positive), actual, by_decision, weights)

    def take(self, rows: Any, weights: Floats | None = None) -> "Truth":
        weights = self.weights[rows] if weights is None else weights
        return replace(self, actual=self.actual[rows], costs=self.costs[rows], weights=weights)

    @cached_property
    def is_case(self) -> Flags:
        return np.asarray(self.actual == self.positive)

    @cached_property
    def if_passed(self) -> Floats:
        """The cost of not flagging each row: of several other decisions, the cheapest."""
        return np.asarray(np.delete(self.costs, self.positive, axis=1).min(axis=1))

    @property
    def loss(self) -> Floats:
        """What missing each case would lose. A refund loses nothing."""
        return np.maximum(self.if_passed, 0) * self.is_case

    @cached_property
    def baseline(self) -> int:
        """The cheapest decision to make for every row. On a tie it is not an alert."""
        totals = [self.total(column) for column in self.costs.T]
        return min(range(len(totals)), key=lambda each: (totals[each], each == self.positive))

    @cached_property
    def baseline_cost(self) -> float:
        return self.total(self.costs[:, self.baseline])

    def total(self, values: Floats | Flags) -> float:
        return float((self.weights * values).sum())

    def incurred(self, decisions: Integers) -> Floats:
        return self.costs[np.arange(len(decisions)), decisions]

    def saved(self, decisions: Integers, fees: Floats | float = 0) -> tuple[float, float | None]:
        """What these decisions save after the look-ups' fees, and its share of the baseline."""
        money = self.baseline_cost - self.total(self.incurred(decisions) + fees)
        return money, share(money, self.baseline_cost)


def share(part: float, whole: float) -> float | None:
    return part / whole if whole > 0 else None
