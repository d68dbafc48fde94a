"""How well the risks order the rows, and how true they are."""

from csdt_lib.evaluation.results.figures import Interval, Result, Series


class Gains(Result):
    """What flagging the riskiest rows first would bring; tied rows share pro rata.

    The series are parallel and cumulative. `reviewed` has finer steps near 0.
    """

    reviewed: Series
    cases: Series
    money: Series | None
    """None when missing the cases costs nothing."""
    outlay: Series
    """What flagging those rows costs."""
    profit: Series
    """What passing them would cost, less the outlay."""
    perfect_outlay: Series
    perfect_profit: Series
    """With every case before every other row."""


class Decile(Result):
    rows: float
    hits: float
    response: float
    captured: float
    lift: float


class Ranked(Result):
    """How well the risks order the rows."""

    gains: Gains
    deciles: tuple[Decile, ...]
    cumulative_deciles: tuple[Decile, ...]
    thresholds: Series
    cost_at_threshold: Series
    """Of flagging every row whose risk is at least the threshold."""


class CalibrationBin(Result):
    rows: float
    predicted: float
    observed: float
    interval: Interval


class Calibration(Result):
    """Of the risk, or among more than two classes, of the likeliest class's probability."""

    brier: float
    predicted: float
    observed: float
    bins: tuple[CalibrationBin, ...]
