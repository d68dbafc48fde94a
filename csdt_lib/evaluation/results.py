"""Held-out results as plain data: no rows, and None wherever a figure is undefined.

Shares are fractions of 1, and money is in the costs' unit. A case is a row of the positive class,
and an alert is a decision for that class. Counts are means where a method repeats its tests.
"""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from csdt_lib.settings.estimation import Estimation
from csdt_lib.tables.labels import Label

BLACK_BOX_TREES = 100  # the rival of a model that had no booster to teach it

Marker = Literal["an id", "a raw time"]
Harm = Literal["labels flipped", "noise added", "cells blanked"]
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


class Saved(Result):
    money_saved: float
    savings: float | None
    prices: float = 0
    waiting: float = 0
    alerts: float
    accuracy: float
    recall: float | None
    margin: float
    """How far chance in the rows could put `money_saved` from the model's: 95%, paired by row."""
    p_value: float | None
    """Of the corrected t-test against the model, over the held-out tests."""


class SavedAtSize(Saved):
    max_splits: int
    splits: float
    """How many the rounds' models used, on average."""


class Comparison(Result):
    """The model and other ways to decide, on the same rows. All are held out, never blended."""

    model: Saved
    no_splits: Saved | None = None
    """Deciding from the base rate and each row's costs alone."""
    cost_blind: Saved | None = None
    """A plain tree that makes the fewest errors."""
    black_box: Saved | None = None
    current: Saved | None = None
    by_size: tuple[SavedAtSize, ...] = ()
    no_tables: Saved | None = None
    """None unless some round's readable model had a level table."""
    all_columns: Saved | None = None
    """None unless some round's reduction dropped a column."""
    no_resampling: Saved | None = None
    price_blind: Saved | None = None
    """A tree that knows the costs of errors alone, and is billed for its look-ups."""
    by_strategy: dict[str, Saved] = {}
    """The same tree under each way to order its look-ups."""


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


class Blend(Result):
    """The terms of the .632 or .632+ formula, in money."""

    training: float
    out_of_bag: float
    no_information: float
    weight: float
    estimate: float


class Suspect(Result):
    """A column that alone nearly gives the label."""

    column: str
    explained: float
    """The share of the label's entropy that it removes, on held-out rows."""


class Evaluation(Figures):
    """The figures pooled over all judged rows, and how they were come by."""

    estimation: Estimation | None
    """None for a saved model on new rows."""
    method: str
    intervals: Intervals
    classification: Classification
    ranked: Ranked | None
    """None unless there are cases and other rows."""
    calibration: Calibration
    card_precision: float | None
    comparison: Comparison
    wrong_costs: tuple[WrongCosts, ...]
    segments: tuple[Segment, ...]
    periods: tuple[Period, ...]
    rules: tuple[RuleFigures, ...]
    """Parallel to the final model's `rules()`, on all the rows; empty for a black box."""
    folds: tuple[Figures, ...] = ()
    """Each test's held-out rows; empty for leave-one-out."""
    fetched: dict[str, float] = {}
    """The share of the held-out rows that bought each look-up."""
    blend: Blend | None = None
    suspects: tuple[Suspect, ...] = ()
    repeated_rows: int = 0
    """Held-out rows with a copy among the rows that their model learnt from."""
    notes: tuple[str, ...] = ()


class Damage(Result):
    kind: Harm
    share: float
    money_saved: float
    savings: float | None


class Stress(Result):
    """Robustness and scalability, on one held-out test."""

    money_saved: float
    savings: float | None
    damage: tuple[Damage, ...]
    time_slope: float
    """Of log time against log rows: 1 is linear."""
    memory_slope: float


class Qualities(Result):
    """What depends on the machine, and so differs between runs."""

    fit_seconds: float
    """The median over the held-out tests, which share the cores."""
    rows_per_second: float
    stress: Stress | None
