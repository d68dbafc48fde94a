"""What reviewing the riskiest rows first would bring: Gains, Lift, Response, Profit and ROI."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from csdt_lib.evaluation.results.curves import Gains
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.evaluation.results.figures import Series
from csdt_lib.report.charts import Axis, Callout, Line, LineChart, Style
from csdt_lib.report.formats import brief, money, number, round_percent
from csdt_lib.tables.columns import Floats

CLOSE_UPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
# A close-up spans a few times the cases' own share, which is where the curves bend.
CLOSE_UP_IN_BASE_RATES = 3
DEPTHS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05)
REVIEWED = "Share of rows reviewed, riskiest first"


class Reading(NamedTuple):
    reviewed: float
    rows: int
    cases: float
    money: float | None


@dataclass(frozen=True)
class View:
    """The riskiest `span` of the rows."""

    gains: Gains
    base_rate: float
    span: float

    @property
    def x(self) -> Floats:
        """Without 0, where a ratio is undefined."""
        reviewed = np.array(self.gains.reviewed)
        return reviewed[(reviewed > 0) & (reviewed <= self.span)]

    def at(self, series: Series, x: Floats) -> Floats:
        return np.asarray(np.interp(x, self.gains.reviewed, series))

    def ratio(self, top: Series, bottom: Series, scale: float = 1) -> list[Line]:
        """Over all rows so far, and within each tenth of the view."""
        tenths = np.linspace(0, self.span, 11)
        each = np.diff(self.at(top, tenths)) / np.diff(self.at(bottom, tenths))
        x = self.x[self.at(bottom, self.x) > 0]  # a catch may be free
        so_far = self.at(top, x) / self.at(bottom, x)
        step = f"Per {round_percent(self.span / 10)}"
        return [
            _line("Cumulative", x, scale * so_far, "primary"),
            _line(step, tenths.repeat(2)[1:-1], scale * each.repeat(2), "steps"),
        ]

    def chart(
        self,
        title: str,
        y: str,
        write: Callable[[float], str],
        lines: list[Line],
        note: str,
        callout: Callout | None = None,
    ) -> LineChart:
        heights = [height for line in lines for height in line.y]
        x = Axis.of_shares(REVIEWED, self.span)
        return LineChart(title, x, Axis.covering(y, heights, write), lines, note, callout)


def charts(result: Evaluation, gains: Gains, in_money: bool) -> list[LineChart]:
    """All rows' gains and, where cases are rare, a close-up of every chart."""
    base_rate = result.positives / result.rows
    peak = gains.reviewed[int(np.argmax(gains.profit))] * in_money
    wanted = min(max(CLOSE_UP_IN_BASE_RATES * base_rate, 1.5 * peak), 1)
    view = View(gains, base_rate, next(span for span in CLOSE_UPS if span >= wanted))
    found = [_gains(View(gains, base_rate, span)) for span in dict.fromkeys([1, view.span])]
    found += [_lift(view), _response(view)]
    if in_money:
        found.append(_profit(view))
    if in_money and (np.diff(view.at(gains.outlay, np.linspace(0, view.span, 11))) > 0).all():
        found.append(_roi(view))
    return found


def readings(result: Evaluation, gains: Gains) -> list[Reading]:
    """Within the first decile, from about as many rows as there are cases."""
    return [
        Reading(
            depth,
            round(depth * result.rows),
            float(np.interp(depth, gains.reviewed, gains.cases)),
            float(np.interp(depth, gains.reviewed, gains.money)) if gains.money else None,
        )
        for depth in DEPTHS
        if result.positives / result.rows / 2 <= depth and depth * result.rows >= 1
    ]


def _gains(view: View) -> LineChart:
    gains = view.gains
    lines = [Line("Cases caught", gains.reviewed, gains.cases, "primary")]
    if gains.money and not np.allclose(gains.money, gains.cases, atol=1e-5):
        lines.append(Line("Money caught", gains.reviewed, gains.money, "secondary"))
    lines += [
        Line("Perfect", (0, view.base_rate, 1), (0, 1, 1), "ceiling"),
        Line("Random", (0, 1), (0, 1), "floor"),
    ]
    title = "Gains" if view.span == 1 else f"Gains in the riskiest {round_percent(view.span)}"
    note = "The share of all cases found so far."
    return view.chart(title, "Share caught", round_percent, lines, note)


def _lift(view: View) -> LineChart:
    note = "How many times more cases than among rows picked at random."
    return view.chart("Lift", "Lift", brief, _lift_lines(view, 1), note)


def _response(view: View) -> LineChart:
    lines, note = _lift_lines(view, view.base_rate), "The share of reviewed rows that are cases."
    return view.chart("Response", "Response", round_percent, lines, note)


def _lift_lines(view: View, scale: float) -> list[Line]:
    return [
        *view.ratio(view.gains.cases, view.gains.reviewed, scale),
        _line("Perfect", view.x, scale / np.maximum(view.x, view.base_rate), "ceiling"),
        Line("Random", (0, view.span), (scale, scale), "floor"),
    ]


def _profit(view: View) -> LineChart:
    x, profit = np.r_[0, view.x], view.gains.profit
    y, perfect = view.at(profit, x), view.at(view.gains.perfect_profit, x)
    lines = [
        _line("Cumulative", x, y, "primary"),
        _line("Cases first", x, perfect, "ceiling"),
        Line("Random", (0, view.span), (0, view.span * view.gains.perfect_profit[-1]), "floor"),
    ]
    best = int(y.argmax())
    peak = Callout(x[best], y[best], f"{money(y[best])} at {round_percent(x[best])}")
    note = "Losses prevented, less the cost of the rows reviewed. The dot is the peak."
    return view.chart("Profit", "Profit", brief, lines, note, peak)


def _roi(view: View) -> LineChart:
    gains = view.gains
    overall = gains.perfect_profit[-1] / gains.perfect_outlay[-1]  # with no look-ups
    x = view.x[view.at(gains.perfect_outlay, view.x) > 0]
    perfect = view.at(gains.perfect_profit, x) / view.at(gains.perfect_outlay, x)
    lines = [
        *view.ratio(gains.profit, gains.outlay),
        *([_line("Cases first", x, perfect, "ceiling")] if len(x) else []),
        Line("Random", (0, view.span), (overall,) * 2, "floor"),
    ]
    note = "Return on investment: profit over the cost of the rows reviewed."
    return view.chart("ROI", "", lambda ratio: f"{number(100 * ratio)}%", lines, note)


def _line(label: str, x: Floats, y: Floats, style: Style) -> Line:
    return Line(label, x.tolist(), y.tolist(), style)
