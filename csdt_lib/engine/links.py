"""From sums of trees to probabilities."""

import numpy as np

from csdt_lib.tables.columns import Flags, Floats


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(log_odds, -700))))


def probabilities_of(scores: Floats) -> Floats:
    """Scores and results have one line for each class, or a single one for two classes."""
    if len(scores) == 1:
        return logistic(scores)
    odds = np.exp(scores - scores.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def softplus(x: Floats) -> Floats:
    return np.asarray(np.maximum(x, 0) + np.log(1 + np.exp(-np.abs(x))))


def log_loss(scores: Floats, targets: Floats | Flags, weights: Floats) -> float:
    """Summed over the rows, in nats."""
    normaliser = softplus(scores[0]) if len(scores) == 1 else np.logaddexp.reduce(scores)
    return float((weights * (normaliser - (targets * scores).sum(axis=0))).sum())
