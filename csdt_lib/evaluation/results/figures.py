"""How a set of decisions did, in all and by part of the rows.

Shares are fractions of 1, and money is in the costs' unit. A case is a row of the positive class,
and an alert is a decision for that class. Counts are means where a method repeats its tests.
"""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

from csdt_lib.tables.labels import Label

Interval = tuple[float, float]
Series = tuple[float, ...]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Figures(Result):
    """How a set of decisions did."""

    rows: float
    positives: float
    alerts: float
    caught: float
    model_cost: float
    prices: float = 0
    waiting: float = 0
    """With `prices`, the look-ups' part of `model_cost`. The rest is the errors'."""
    baseline_cost: float
    baseline: Label
    """The class that is cheapest to decide for every row."""
    money_saved: float
    savings: float | None
    accuracy: float
    precision: float | None
    recall: float | None
    money_caught: float | None
    """The Saved Loss Rate: the share of the cost of missing every case that is on alerts."""
    auc: float | None
    average_precision: float | None


class Intervals(Result):
    """95% intervals for chance in the rows that were tested, and in those trained on."""

    money_saved: Interval | None
    savings: Interval | None
    accuracy: Interval | None
    precision: Interval | None
    recall: Interval | None
    money_caught: Interval | None
    auc: Interval | None
    average_precision: Interval | None


class Rates(Result):
    """One class against the rest, or an average of those."""

    precision: float | None
    recall: float | None
    specificity: float | None
    false_positive_rate: float | None
    false_negative_rate: float | None
    f1: float | None
    f2: float | None
    f_half: float | None
    auc: float | None
    average_precision: float | None


class Classification(Result):
    classes: tuple[Label, ...]
    confusion: tuple[Series, ...]
    """By actual class, then by decision."""
    error: float
    by_class: tuple[Rates, ...]
    macro: Rates
    micro: Rates


class WrongCosts(Result):
    """The same decisions, if a miss really costs `factor` times what was stated."""

    factor: float
    money_saved: float
    savings: float | None


class Segment(Figures):
    column: str
    level: str


class Period(Figures):
    start: datetime


class RuleFigures(Result):
    """The rows that meet one rule's conditions."""

    rows: int
    cover: float
    precision: float | None
    """The share that are cases or, among more than two classes, of the rule's own class."""
    alerts: int
    money_saved: float
