"""The scorecard section: from a total of points to a risk, and to a decision."""

import math
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.links import logistic
from csdt_lib.model.model import Model
from csdt_lib.report.decision import flags_by_risk
from csdt_lib.report.formats import number
from csdt_lib.tables.columns import Floats

MAX_STEPS = 10
TELLING_RISKS = (0.0001, 0.99)  # beyond these, more points change little


class Step(NamedTuple):
    total: int
    risk: float


def ladder(model: Model) -> list[Step]:
    """Every total that the lines can add up to or, if those are many, some round ones."""
    totals = _totals(model)
    if len(totals) > MAX_STEPS:
        totals = _round_totals(totals, _risks(model, totals))
    return list(map(Step, totals.astype(int).tolist(), _risks(model, totals).tolist()))


def when_flagged(model: Model) -> str | None:
    """The totals that alert, if the costs are the same for every row."""
    totals = _totals(model)
    if (flags := flags_by_risk(model, _risks(model, totals))) is None:
        return None
    flagged = totals[flags]
    if len(flagged) in (0, len(totals)):
        return "at every total" if len(flagged) else "at no total that it can reach"
    if flagged[-1] == totals[-1]:
        return f"at {number(flagged[0])} points or more"
    return f"at {number(flagged[-1])} points or fewer"


def _totals(model: Model) -> Floats:
    """The sums of at most one line from each group, in rising order."""
    totals = np.zeros(1)
    for group in model.lines():
        totals = np.unique(np.add.outer(totals, [0, *(line.value for line in group)]))
    return totals


def _round_totals(totals: Floats, risks: Floats) -> Floats:
    telling = totals[(risks >= TELLING_RISKS[0]) & (risks <= TELLING_RISKS[1])]
    low, high = (telling if len(telling) > 1 else totals)[[0, -1]]
    spacing = 10 * math.ceil((high - low) / MAX_STEPS / 10)
    first, last = (spacing * round(end / spacing) for end in (low, high))
    return np.arange(first, last + 1, spacing, dtype=np.float64)


def _risks(model: Model, totals: Floats) -> Floats:
    return logistic(model.intercept[0] + model.scale * totals)
