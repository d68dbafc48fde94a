"""From sums of trees to probabilities."""

from collections.abc import Callable

import numpy as np

from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.engine.elementary import exp, log
from csdt_lib.tables.columns import Flags, Floats


def logistic(log_odds: Floats) -> Floats:
    return _applied(_logistic, log_odds)


def softplus(x: Floats) -> Floats:
    return _applied(_softplus, x)


def probabilities_of(scores: Floats) -> Floats:
    """Scores and results have one line for each class, or a single one for two classes."""
    if len(scores) == 1:
        return logistic(scores)
    odds = _applied(_exp, scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def log_loss(scores: Floats, targets: Floats | Flags, weights: Floats) -> float:
    """Summed over the rows, in nats."""
    if len(scores) == 1:
        normaliser = softplus(scores[0])
    else:
        highest = scores.max(axis=0)
        normaliser = highest + np.log(_applied(_exp, scores - highest).sum(axis=0))
    return float((weights * (normaliser - (targets * scores).sum(axis=0))).sum())


@inner
def logistic_of(x: float) -> float:
    return 1 / (1 + exp(-x))


@inner
def softplus_of(x: float) -> float:
    return (x if x > 0 else 0.0) + log(1 + exp(-abs(x)))


def _applied(function: Callable[[Floats, Floats], None], values: Floats) -> Floats:
    results = np.empty(values.shape)
    function(values.ravel(), results.ravel())
    return results


@kernel
def _logistic(values: Floats, results: Floats) -> None:
    for i in range(len(values)):
        results[i] = logistic_of(values[i])


@kernel
def _softplus(values: Floats, results: Floats) -> None:
    for i in range(len(values)):
        results[i] = softplus_of(values[i])


@kernel
def _exp(values: Floats, results: Floats) -> None:
    for i in range(len(values)):
        results[i] = exp(values[i])
