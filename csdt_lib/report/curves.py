"""The charts of a model's quality: ROC, precision-recall, calibration, thresholds, costs, time."""

from datetime import timedelta

import numpy as np

from csdt_lib.evaluation.results.curves import Gains, Ranked
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.report.charts import Axis, Callout, Line, LineChart, Style
from csdt_lib.report.formats import brief, decimal, money, percent, round_percent
from csdt_lib.report.summary import is_binary

RARE = 0.1  # with fewer cases than this, risks are drawn on a log scale
MIN_ROWS_PER_BIN = 10
HEADROOM = 0.5  # above the baseline, as a share of the way down to the best cost
DATE_TICKS = 4


def roc(result: Evaluation, gains: Gains) -> LineChart:
    base_rate, cases = result.positives / result.rows, np.array(gains.cases)
    false_alarms = np.maximum.accumulate((gains.reviewed - base_rate * cases) / (1 - base_rate))
    return LineChart(
        f"ROC: AUC {decimal(result.auc)}",
        x=Axis.of_shares("Share of other rows flagged"),
        y=Axis.of_shares("Share of cases caught"),
        lines=[
            Line("Model", false_alarms.clip(0, 1).tolist(), gains.cases, "primary"),
            Line("Random", (0, 1), (0, 1), "floor"),
        ],
        note="The nearer the top left, the better.",
    )


def precision_recall(result: Evaluation, gains: Gains, by_money: bool) -> LineChart:
    base_rate = result.positives / result.rows
    precision = (base_rate * np.divide(gains.cases[1:], gains.reviewed[1:])).tolist()
    own = None
    if result.recall is not None and result.precision is not None:
        own = Callout(result.recall, result.precision, "the alerts")
    note = "The nearer the top right, the better."
    if by_money:
        note += " Alerts lie off the line, as they go for money rather than for cases."
    return LineChart(
        f"Precision and recall: AP {decimal(result.average_precision)}",
        x=Axis.of_shares("Recall: share of cases caught"),
        y=Axis.of_shares("Precision"),
        lines=[
            Line("By risk alone", gains.cases, [precision[0], *precision], "primary"),
            Line("Random", (0, 1), (base_rate,) * 2, "floor"),
        ],
        note=note,
        callout=own,
    )


def calibration(result: Evaluation) -> LineChart:
    found = result.calibration
    bins = [each for each in found.bins if each.rows >= MIN_ROWS_PER_BIN] or found.bins
    is_rare = is_binary(result) and _is_rare(result)
    names = ("Risk given", "Share that were cases")
    if not is_binary(result):
        names = ("Probability given to the likeliest class", "Share that were of it")
    x, y = (Axis.of_risks(name, is_rare) for name in names)
    predicted = [max(each.predicted, x.ticks[0]) for each in bins]
    observed, ranges = [each.observed for each in bins], [each.interval for each in bins]
    return LineChart(
        "Calibration",
        x,
        y,
        lines=[
            Line("Model, with 95% intervals", predicted, observed, "primary", True, ranges),
            Line("Perfect", x.ticks, y.ticks, "ceiling"),
        ],
        note=f"On average the model said {percent(found.predicted)}, and the truth was "
        f"{percent(found.observed)}. Brier score {found.brier:.2g}.",
    )


def cost_by_threshold(result: Evaluation, ranked: Ranked) -> LineChart:
    x = Axis.of_risks("Flag every row with at least this risk", _is_rare(result))
    thresholds, costs = np.array(ranked.thresholds), np.array(ranked.cost_at_threshold)
    best = int(np.where(thresholds >= x.ticks[0], costs, np.inf).argmin())
    levels = [costs[best], result.model_cost, result.baseline_cost]
    y = Axis.covering("Total cost", [*levels, max(levels) + HEADROOM * np.ptp(levels)], brief)
    # Flagging nearly everything can cost so much that it would flatten the rest.
    too_high = np.flatnonzero(costs > y.ticks[-1])
    shown = slice(
        too_high[too_high < best].max(initial=0),
        too_high[too_high > best].min(initial=len(costs)) + 1,
    )
    return LineChart(
        "Cost against threshold",
        x,
        y,
        lines=[
            Line("One threshold", thresholds[shown].tolist(), costs[shown].tolist(), "primary"),
            Line("The model's decisions", (0, 1), (result.model_cost,) * 2, "secondary"),
            Line("No model", (0, 1), (result.baseline_cost,) * 2, "floor"),
        ],
        note=f"Picked with hindsight, the best threshold ({percent(thresholds[best])}) costs "
        f"{money(costs[best])}. The model's decisions cost {money(result.model_cost)}.",
    )


def wrong_costs(result: Evaluation) -> LineChart:
    factors = [each.factor for each in result.wrong_costs]
    shares = [each.savings for each in result.wrong_costs if each.savings is not None]
    heights, y = shares, Axis.covering("Savings", [0, *shares], round_percent)
    if len(shares) < len(factors):
        heights = [each.money_saved for each in result.wrong_costs]
        y = Axis.covering("Money saved", heights, brief)
    return LineChart(
        "Savings under wrong costs",
        x=Axis(
            "True cost of a miss, against the stated one",
            factors,
            "\N{MULTIPLICATION SIGN}{:g}".format,
        ),
        y=y,
        lines=[Line("The same decisions", factors, heights, "primary", marked=True)],
    )


def over_time(result: Evaluation) -> list[LineChart]:
    first, last = result.periods[0].start, result.periods[-1].start
    days = [(period.start - first) / timedelta(days=1) for period in result.periods]
    # Seconds that are not since 1970 have no calendar.
    pattern = "day %j" if last.year == 1970 else "%d %b %Y" if days[-1] > 300 else "%d %b"
    pattern = pattern if days[-1] >= DATE_TICKS - 1 else f"{pattern} %Hh"
    x = Axis(
        "Start of the period",
        np.linspace(0, days[-1], DATE_TICKS).tolist(),
        lambda day: f"{first + timedelta(days=day):{pattern}}",
    )

    def line(label: str, figure: str, style: Style) -> list[Line]:
        known = [
            (day, getattr(each, figure)) for day, each in zip(days, result.periods, strict=True)
        ]
        across, up = ([point[n] for point in known if point[1] is not None] for n in (0, 1))
        return [Line(label, across, up, style, marked=style == "primary")] if across else []

    saved = line("Money saved", "money_saved", "primary")
    caught = line("Cases caught", "recall", "primary") + line("Precision", "precision", "secondary")
    return [
        LineChart(
            "Money saved over time", x, Axis.covering("Money saved", saved[0].y, brief), saved
        ),
        LineChart("Alerts over time", x, Axis.of_shares("Share"), caught),
    ]


def _is_rare(result: Evaluation) -> bool:
    return result.positives < RARE * result.rows
