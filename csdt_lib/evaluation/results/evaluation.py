"""All that one evaluation found."""

from csdt_lib.evaluation.results.curves import Calibration, Ranked
from csdt_lib.evaluation.results.figures import (
    Classification,
    Figures,
    Intervals,
    Period,
    Result,
    RuleFigures,
    Segment,
    WrongCosts,
)
from csdt_lib.evaluation.results.rivals import Comparison
from csdt_lib.settings.estimation import Estimation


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
    marked: float = 0
    """The share of the cases that its blanks or its levels single out, with almost no other row."""

    @property
    def in_words(self) -> str:
        if self.marked:
            return f"{self.column!r} alone marks {self.marked:.0%} of the cases, and few other rows"
        return f"{self.column!r} alone explains {self.explained:.0%} of the label"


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
    fetched: dict[str, float] = {}  # noqa: RUF012
    """The share of the held-out rows that bought each look-up."""
    blend: Blend | None = None
    suspects: tuple[Suspect, ...] = ()
    repeated_rows: int = 0
    """Held-out rows with a copy among the rows that their model learnt from."""
    notes: tuple[str, ...] = ()
