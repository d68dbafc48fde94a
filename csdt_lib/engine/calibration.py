"""Leaf probabilities that hold on new rows."""

import math

import numpy as np
from scipy.optimize import brentq

from csdt_lib.engine.links import logistic
from csdt_lib.engine.routing import Routes
from csdt_lib.tables.columns import Floats

STEP_VARIANCE = 0.5  # of the change in log-odds from a node to its child, before any evidence
MAX_PULL_ROWS = 2.0  # so that nine frauds in nine rows stay near certain, however rare fraud is
SIGNIFICANT_DIGITS = 3
_LOG_ODDS_LIMIT = 60.0


def shrunk_shares(routes: Routes, counts: Floats) -> Floats:
    """Each node's class shares, drawn towards its parent's on the log-odds scale."""
    rows = counts.sum(axis=1)
    shares = np.empty_like(counts)
    shares[0] = counts[0] / rows[0]
    first = int(counts.shape[1] == 2)  # of two classes, one settles the other
    for parent in routes.splits:
        for child in (routes.left[parent], routes.left[parent] + 1):
            for code in range(first, counts.shape[1]):
                shares[child, code] = _shrunk(
                    counts[child, code], rows[child], shares[parent, code]
                )
            if first:
                shares[child, 0] = 1 - shares[child, 1]
            shares[child] /= shares[child].sum()
    return shares


def _shrunk(hits: float, rows: float, parent: float) -> float:
    """The most probable rate under a prior that is normal near the parent's, with long tails."""
    hits, rows, parent = float(hits), float(rows), min(max(float(parent), 1e-12), 1 - 1e-12)
    start = math.log(parent / (1 - parent))

    def slope(log_odds: float) -> float:
        pull = min(max((log_odds - start) / STEP_VARIANCE, -MAX_PULL_ROWS), MAX_PULL_ROWS)
        return hits - rows / (1 + math.exp(-log_odds)) - pull

    return 1 / (1 + math.exp(-brentq(slope, -_LOG_ODDS_LIMIT, _LOG_ODDS_LIMIT, xtol=1e-9)))


def shift_to_mean(log_odds: Floats, weights: Floats, mean: float) -> float:
    """What to add to the log-odds for the probabilities to have this weighted mean."""

    def excess(shift: float) -> float:
        return float(np.average(logistic(log_odds + shift), weights=weights)) - mean

    return float(
        brentq(excess, -_LOG_ODDS_LIMIT - log_odds.max(), _LOG_ODDS_LIMIT - log_odds.min())
    )


def printable(shares: Floats) -> Floats:
    """Shares rounded to a few digits that still add up to 1, so that the printed ones decide.

    >>> printable(np.array([[0.99876543, 0.00123457]])).tolist()
    [[0.99877, 0.00123]]
    """
    rounded = np.array([[float(f"{x:.{SIGNIFICANT_DIGITS}g}") for x in row] for row in shares])
    rounded = rounded.round(12)
    largest = np.arange(len(shares)), shares.argmax(axis=1)
    rounded[largest] = 0
    rounded[largest] = (1 - rounded.sum(axis=1)).round(12)
    return rounded
