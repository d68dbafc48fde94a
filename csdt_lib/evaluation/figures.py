"""Count and price a set of decisions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.evaluation.ranking import Ranking
from csdt_lib.evaluation.results import Confusion, Figures
from csdt_lib.tables.columns import Flags, Floats


@dataclass(frozen=True)
class Truth:
    """What some rows really were, and what each decision on them costs."""

    actual: Flags
    if_passed: Floats
    if_flagged: Floats

    @classmethod
    def of(cls, actual: Flags, costs: RowCosts) -> "Truth":
        return cls(actual, costs.incurred(actual, False), costs.incurred(actual, True))

    def take(self, rows: NDArray[np.intp]) -> "Truth":
        return Truth(self.actual[rows], self.if_passed[rows], self.if_flagged[rows])

    @property
    def loss(self) -> Floats:
        """What missing each positive would lose. A refund loses nothing."""
        return np.maximum(self.if_passed, 0) * self.actual

    @property
    def baseline_cost(self) -> float:
        return float(min(self.if_passed.sum(), self.if_flagged.sum()))

    def incurred(self, flagged: Floats) -> Floats:
        return flagged * self.if_flagged + (1 - flagged) * self.if_passed

    def saved(self, cost: float) -> tuple[float, float | None]:
        """The money saved by decisions of this total cost, and its share of the baseline cost."""
        baseline_cost = self.baseline_cost
        return baseline_cost - cost, _share(baseline_cost - cost, baseline_cost)

    def ranking(self, risk: Floats) -> Ranking:
        return Ranking.of(risk, self.actual, self.loss)

    def figures(self, flagged: Floats, ranking: Ranking) -> Figures:
        """`flagged` is 1 or 0 for each row, or the share of several models that flag it."""
        rows, positives = len(self.actual), int(self.actual.sum())
        tp, fp = flagged[self.actual].sum(), flagged[~self.actual].sum()
        model_cost = self.incurred(flagged).sum()
        money_saved, savings = self.saved(model_cost)
        loss = self.loss
        return Figures(
            rows=rows,
            positives=positives,
            confusion=Confusion(tp=tp, fp=fp, fn=positives - tp, tn=rows - positives - fp),
            alerts=tp + fp,
            model_cost=model_cost,
            baseline_cost=self.baseline_cost,
            baseline="pass all" if self.if_passed.sum() == self.baseline_cost else "flag all",
            money_saved=money_saved,
            savings=savings,
            precision=_share(tp, tp + fp),
            recall=_share(tp, positives),
            money_caught=_share((loss * flagged).sum(), loss.sum()),
            auc=_defined(ranking.auc),
            average_precision=_defined(ranking.average_precision),
        )


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole > 0 else None


def _defined(figure: float) -> float | None:
    return None if np.isnan(figure) else figure
