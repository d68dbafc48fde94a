"""One threshold for all rows, for teams that cannot decide row by row."""

from decimal import ROUND_FLOOR, Context

import numpy as np

from csdt_lib.costs.stakes import Stakes
from csdt_lib.imbalance.balanced import Balanced
from csdt_lib.imbalance.summary import Balance, Cutoff
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats

_NEVER = 2.0  # no risk reaches it
_SHORTENED = Context(prec=9, rounding=ROUND_FLOOR)


def with_threshold(model: Model, balanced: Balanced) -> Model:
    """The model is never refitted afterwards, so the threshold suits the one that ships."""
    rule, share, positive = (
        balanced.summary.rule,
        balanced.summary.alert_share,
        model.positive_index,
    )
    if rule == "per_row":
        return model
    rows = balanced.real if rule == "theoretical" else balanced.validation
    stakes = rows.stakes(model.costs, model.positive)
    if rule == "theoretical":
        threshold = theoretical_threshold(stakes, rows.class_weights, positive)
    elif share is None:
        threshold = cheapest_threshold(model.risk(rows.features), stakes, positive)
    else:
        threshold = lift_threshold(model.risk(rows.features), rows.row_weights, share)
    return model.replaced(threshold=threshold)


def summary_with_cutoff(model: Model, balanced: Balanced) -> Balance:
    """The stage's summary, with what the finished model's threshold did."""
    if balanced.summary.rule == "per_row":
        return balanced.summary
    cutoff = Cutoff(threshold=model.threshold)
    if balanced.is_validation.any():
        rows = balanced.validation
        stakes, decisions = rows.stakes(model.costs, model.positive), model.decide(rows.features)
        per_row = model.replaced(threshold=None).decide(rows.features)
        cutoff = Cutoff(
            threshold=model.threshold,
            rows=len(decisions),
            share_flagged=np.average(decisions == model.positive_index, weights=rows.weights),
            savings=stakes.savings(stakes.incurred(decisions)),
            savings_per_row=stakes.savings(stakes.incurred(per_row)),
        )
    return balanced.summary.model_copy(update={"cutoff": cutoff})


def theoretical_threshold(stakes: Stakes, class_weights: Floats, positive: int) -> float | None:
    """The risk at which an alert breaks even at each class's mean costs, if there is one."""
    mean_regret = np.bincount(stakes.actual, stakes.regret) / class_weights
    if mean_regret.min() <= 0:
        return None
    return _short(round(mean_regret[1 - positive] / mean_regret.sum(), 12))


def cheapest_threshold(risk: Floats, stakes: Stakes, positive: int) -> float:
    """The threshold under which these rows cost least; of several, the highest."""
    saved_by_alert = stakes.by_decision[1 - positive] - stakes.by_decision[positive]
    scores, saved = _from_the_top(risk, saved_by_alert)
    return _short(scores[saved.argmax()]) if saved.max() > 0 else _NEVER


def lift_threshold(risk: Floats, weights: Floats, share: float) -> float:
    """The highest threshold that flags at least this share of the rows."""
    scores, flagged = _from_the_top(risk, weights)
    return _short(scores[np.argmax((flagged / flagged[-1]).round(12) >= share)])


def _from_the_top(risk: Floats, amounts: Floats) -> tuple[Floats, Floats]:
    """Each distinct risk, highest first, and the amounts summed over the rows at or above it."""
    scores, score_of_row = np.unique(risk, return_inverse=True)
    return scores[::-1], np.bincount(score_of_row, amounts)[::-1].cumsum()


def _short(risk: float) -> float:
    """Rounded down, so that rows at this very risk are flagged by a database's arithmetic too."""
    return float(_SHORTENED.create_decimal(str(risk)))
