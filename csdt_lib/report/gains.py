"""The gains section: what reviewing the riskiest rows first would catch."""

from typing import NamedTuple

import numpy as np

from csdt_lib.evaluation.results import Evaluation, Gains
from csdt_lib.report.charts import Axis, Line, LineChart
from csdt_lib.report.formats import round_percent

CLOSE_UPS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5)
# A close-up spans a few times the positives' own share, which is where the curves bend.
CLOSE_UP_IN_BASE_RATES = 3
DEPTHS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


class Reading(NamedTuple):
    reviewed: float
    rows: int
    cases: float
    money: float | None


def charts(result: Evaluation) -> list[LineChart]:
    """A close-up of the riskiest rows if positives are rare, then all rows."""
    base_rate = result.positives / result.rows
    spans = [span for span in CLOSE_UPS if span >= CLOSE_UP_IN_BASE_RATES * base_rate][:1]
    titles = {span: f"Close-up: the riskiest {round_percent(span)} of rows" for span in spans}
    return [
        LineChart(
            title,
            x=_shares("Share of rows reviewed, riskiest first", span),
            y=_shares("Share caught", 1),
            lines=_lines(result, base_rate),
        )
        for span, title in (titles | {1: "All rows"}).items()
    ]


def readings(result: Evaluation) -> list[Reading]:
    """The curves as numbers, from about as many rows as there are positives onwards."""
    gains = result.gains
    least = min(result.positives / result.rows / 2, 0.1)
    return [
        Reading(
            depth,
            round(depth * result.rows),
            float(np.interp(depth, gains.reviewed, gains.cases)),
            float(np.interp(depth, gains.reviewed, gains.money)) if gains.money else None,
        )
        for depth in DEPTHS
        if depth >= least
    ]


def _shares(title: str, span: float) -> Axis:
    return Axis(title, np.linspace(0, span, 6).tolist(), round_percent)


def _lines(result: Evaluation, base_rate: float) -> list[Line]:
    return [
        *_curves(result.gains),
        Line("Perfect order, in cases", (0, base_rate, 1), (0, 1, 1), "ceiling"),
        Line("Random order", (0, 1), (0, 1), "floor"),
    ]


def _curves(gains: Gains) -> list[Line]:
    if gains.money is not None and np.allclose(gains.money, gains.cases, atol=1e-5):
        return [Line("Cases and money caught", gains.reviewed, gains.cases, "primary")]
    cases = Line("Cases caught", gains.reviewed, gains.cases, "primary")
    if gains.money is None:
        return [cases]
    return [cases, Line("Money caught", gains.reviewed, gains.money, "secondary")]
