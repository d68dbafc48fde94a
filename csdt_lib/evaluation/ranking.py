"""How well risks put the positives first: AUC, average precision and the gains curves."""

from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd

from csdt_lib.evaluation.results import Gains
from csdt_lib.tables.columns import Flags, Floats

# Whole percents, and finer steps below 5%, where a rare class is won or lost.
REVIEWED = np.unique(np.r_[0:100, 100:500:10, 500:10_001:100]) / 10_000


@dataclass(frozen=True)
class Ranking:
    """Undefined figures are NaN. The curves are read at `REVIEWED`."""

    auc: float
    average_precision: float
    cases: Floats
    money: Floats

    @classmethod
    def of(cls, risk: Floats, actual: Flags, loss: Floats) -> "Ranking":
        """Rows of equal risk are one step, so their order in the table cannot matter."""
        steps, _ = pd.factorize(-risk, sort=True)
        rows, hits, money = (
            np.r_[0, np.bincount(steps, weights).cumsum()] for weights in (None, actual, loss)
        )
        recall, reviewed = _shares(hits), _shares(rows)
        return cls(
            auc=float(np.trapezoid(recall, _shares(rows - hits))),
            average_precision=float((np.diff(recall) * hits[1:] / rows[1:]).sum()),
            cases=np.interp(REVIEWED, reviewed, recall),
            money=np.interp(REVIEWED, reviewed, _shares(money)),
        )

    @classmethod
    def mean(cls, rankings: list["Ranking"], weights: list[float] | None = None) -> "Ranking":
        """Each figure's mean over the rankings that define it."""
        figures = (np.ma.masked_invalid(each) for each in zip(*map(astuple, rankings), strict=True))
        auc, precision, cases, money = (
            np.ma.filled(np.ma.average(each, axis=0, weights=weights), np.nan) for each in figures
        )
        return cls(float(auc), float(precision), cases, money)

    def gains(self) -> Gains:
        return Gains(
            reviewed=REVIEWED.tolist(),
            cases=self.cases.round(6).tolist(),
            money=None if np.isnan(self.money).any() else self.money.round(6).tolist(),
        )


def _shares(running_total: Floats) -> Floats:
    return np.asarray(running_total / (running_total[-1] or np.nan))
