"""From shares of a vote to probabilities."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from csdt_lib.engine.links import log_loss, probabilities_of
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats

HOLD_OUT_ONE_IN = 3
_NATS_FOR_A_SHIFT = 2.0  # a likelihood-ratio test at about 5%
_LEAST_SLOPE, _MOST_SLOPE = 0.01, 100.0


def calibrated(
    fit: Callable[[Training], Model], training: Training, generator: np.random.Generator
) -> Model:
    """`fit` gives a sum of votes. A second fit, on a part of the rows, shows what they are worth.

    Without costs the class with most votes still wins, unless that shows the votes to be biased.
    """
    model = judge = _with_a_link(fit(training))
    rows = np.arange(len(training.codes), dtype=np.uint32)
    if training.can_hold_out:
        learnt, rows = next(training.inner_splits(HOLD_OUT_ONE_IN, generator))
        judge = _with_a_link(fit(training.take(learnt)))
    scores = np.log(judge.predict_proba(training.table.take(rows)).T)
    # Platt's targets: even a flawless vote on n rows shows only that errors are rarer than 1 in n.
    weights, codes, size = training.row_weights[rows], training.codes[rows], len(scores)
    sure = 1 - 1 / (np.bincount(codes, weights, size) + 2)[codes]
    targets = np.where(codes == np.arange(size)[:, None], sure, (1 - sure) / (size - 1))
    plain, shifted = (
        _fitted(scores - scores.mean(axis=0), targets, weights, each) for each in (False, True)
    )
    is_biased = training.has_costs or plain[0] - shifted[0] > _NATS_FOR_A_SHIFT * (size - 1)
    _, slope, shifts = shifted if is_biased else plain
    if len(model.intercept) == 1:
        shifts = shifts[[training.positive_index]] - shifts[1 - training.positive_index]
    intercept = tuple((shifts.round(4) + 0.0).tolist())
    return model.replaced(intercept=intercept, scale=float(f"{model.scale * slope:.4g}"))


def _with_a_link(model: Model) -> Model:
    """Scaled so that the votes add up to about 1, whatever their number."""
    if model.intercept:
        return model
    total = sum(max(map(max, member.weights)) for member in model.members)
    return model.replaced(intercept=(0.0,) * len(model.classes), scale=1 / total)


def _fitted(
    scores: Floats, targets: Floats, weights: Floats, may_shift: bool
) -> tuple[float, float, Floats]:
    """The loss, and the slope and shifts that give it."""

    def objective(point: Floats) -> tuple[float, Floats]:
        slope, shifts = point[0], point[1:]
        linked = shifts[:, None] + slope * scores
        residuals = weights * (probabilities_of(linked) - targets)
        loss = log_loss(linked, targets, weights) + (shifts**2).sum() / 200
        return loss, np.array([(residuals * scores).sum(), *(residuals.sum(axis=1) + shifts / 100)])

    bounds = [(_LEAST_SLOPE, _MOST_SLOPE), *[(None, None) if may_shift else (0, 0)] * len(scores)]
    start = np.array([1.0, *np.zeros(len(scores))])
    found = minimize(objective, start, jac=True, bounds=bounds, options={"ftol": 1e-13})
    return float(found.fun), float(found.x[0]), found.x[1:]
