"""The four costs of every row of a two-class table, and the money that follows from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from csdt_lib.tables.columns import Flags, Floats


@dataclass(frozen=True)
class RowCosts:
    fn: Floats
    fp: Floats
    tp: Floats
    tn: Floats

    def take(self, rows: Any) -> "RowCosts":
        return RowCosts(self.fn[rows], self.fp[rows], self.tp[rows], self.tn[rows])

    @property
    def catch_gain(self) -> Floats:
        """What an alert saves if the row is positive."""
        return self.fn - self.tp

    @property
    def alarm_loss(self) -> Floats:
        """What an alert loses if the row is negative."""
        return self.fp - self.tn

    def incurred(self, actual: Flags, flagged: Flags | bool) -> Floats:
        return np.where(
            actual, np.where(flagged, self.tp, self.fn), np.where(flagged, self.fp, self.tn)
        )

    def expected_saving(self, probability: Floats) -> Floats:
        """What an alert is worth against a pass. The cheapest decision alerts where it is > 0."""
        return probability * self.catch_gain - (1 - probability) * self.alarm_loss

    def verdict(self) -> str | None:
        """A warning in words, if one decision wins on every row whatever the risk."""
        gain, loss = self.catch_gain, self.alarm_loss
        if (gain <= 0).all() and (loss >= 0).all():
            return "Under these costs an alert never pays, so every row is passed."
        if (gain >= 0).all() and (loss <= 0).all():
            return "Under these costs a pass never pays, so every row is flagged."
        return None


def savings(costs: RowCosts, actual: Flags, flagged: Flags) -> float:
    """The share of the cheaper constant decision's cost that is saved; NaN if that is <= 0."""
    baseline = min(costs.incurred(actual, constant).sum() for constant in (False, True))
    if baseline <= 0:
        return float("nan")
    return float(1 - costs.incurred(actual, flagged).sum() / baseline)
