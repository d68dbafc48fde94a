"""Leaf probabilities that hold on new rows."""

import numpy as np
from scipy.optimize import brentq

from csdt_lib.engine.links import logistic
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.tables.columns import Floats

STEP_VARIANCE = 0.5  # of the change in log-odds from a node to its child, before any evidence
MAX_PULL_ROWS = 2.0  # so that nine frauds in nine rows stay near certain, however rare fraud is
SIGNIFICANT_DIGITS = 3
_LOG_ODDS_LIMIT = 60.0
_NEWTON_STEPS = 6


def shrunk_shares(routes: Routes, counts: Floats) -> Floats:
    """Each node's class shares, drawn towards its parent's on the log-odds scale."""
    rows = counts.sum(axis=1, keepdims=True)
    shares = np.empty_like(counts)
    shares[0] = counts[0] / rows[0]
    nodes = np.zeros(1, np.intp)
    while len(parents := nodes[routes.column[nodes] != LEAF]):
        nodes = (routes.left[parents, None] + np.arange(2)).ravel()
        shrunk = _shrunk(counts[nodes], rows[nodes], shares[parents.repeat(2)])
        shares[nodes] = shrunk / shrunk.sum(axis=1, keepdims=True)
    return shares


def _shrunk(hits: Floats, rows: Floats, parent: Floats) -> Floats:
    """The most probable rate under a prior that is normal near the parent's, with long tails."""
    parent, reach = parent.clip(1e-12, 1 - 1e-12), MAX_PULL_ROWS * STEP_VARIANCE
    odds_against, step = (1 - parent) / parent, np.zeros_like(parent)
    for _ in range(_NEWTON_STEPS):
        rate = 1 / (1 + odds_against * np.exp(-step))
        expected = rows * rate
        step += (hits - expected - step / STEP_VARIANCE) / (
            expected * (1 - rate) + 1 / STEP_VARIANCE
        )
        step = np.minimum(np.maximum(step, -reach), reach)
    # Beyond its reach the prior pulls no harder, and the rate follows the rows.
    in_a_tail = (hits - np.sign(step) * MAX_PULL_ROWS) / np.maximum(rows, 1e-300)
    return np.where(np.abs(step) == reach, in_a_tail, 1 / (1 + odds_against * np.exp(-step)))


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
