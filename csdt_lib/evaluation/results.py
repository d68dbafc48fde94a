"""Held-out results as plain data: no rows, and None wherever a figure is undefined."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from csdt_lib.settings.estimation import Estimation

Baseline = Literal["pass all", "flag all"]
Marker = Literal["an id", "a raw time"]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Confusion(Result):
    """Rows by truth and decision. Whole for k-fold; the bootstrap's are expected counts."""

    tp: float
    fp: float
    fn: float
    tn: float


class Figures(Result):
    """How a set of decisions did. Shares are fractions of 1, and money is in the costs' unit."""

    rows: int
    positives: int
    confusion: Confusion
    alerts: float
    model_cost: float
    baseline_cost: float
    baseline: Baseline
    """The cheaper way to decide without a model."""
    money_saved: float
    savings: float | None
    precision: float | None
    recall: float | None
    money_caught: float | None
    """The share of the cost of missing every positive that falls on flagged positives."""
    auc: float | None
    average_precision: float | None


class Gains(Result):
    """What reviewing the riskiest rows first would catch; tied rows share pro rata.

    The tuples are parallel. Each runs from 0 to 1, with finer steps near 0.
    """

    reviewed: tuple[float, ...]
    cases: tuple[float, ...]
    money: tuple[float, ...] | None
    """None when missing the positives costs nothing."""


class Saved(Result):
    money_saved: float
    savings: float | None
    margin: float
    """How far chance in the rows could put `money_saved` from the model's: 95%, paired by row."""


class SavedAtSize(Saved):
    max_splits: int
    splits: float
    """How many the rounds' models used, on average."""


class Comparison(Result):
    """The model and other ways to decide, on the same rows. All are held out, never blended."""

    model: Saved
    no_splits: Saved
    """Deciding from the base rate and each row's costs alone."""
    by_size: tuple[SavedAtSize, ...]
    black_box: Saved | None
    """Only `auto` and `scorecard` have smaller models and a black box to compare."""
    no_tables: Saved | None
    """None unless some round's readable model had a level table."""
    all_columns: Saved | None
    """None unless some round's reduction dropped a column."""


class Evaluation(Figures):
    """The figures pooled over all held-out rows, and how they were come by."""

    estimation: Estimation
    method: str
    folds: tuple[Figures, ...]
    """Each fold's held-out rows, or each bootstrap round's out-of-bag rows."""
    gains: Gains
    comparison: Comparison
    notes: tuple[str, ...] = ()


class Suspect(Result):
    """A column that alone nearly gives the label."""

    column: str
    explained: float
    """The share of the label's entropy that it removes, on held-out rows."""
