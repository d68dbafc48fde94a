"""Count and price a set of decisions."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from csdt_lib.evaluation.ranking import Ranking
from csdt_lib.evaluation.results.curves import Calibration, CalibrationBin
from csdt_lib.evaluation.results.figures import Classification, Figures, Rates, WrongCosts
from csdt_lib.evaluation.significance import wilson
from csdt_lib.evaluation.truth import Truth, share
from csdt_lib.tables.columns import Flags, Floats, Integers

# Fine near 0, where nearly all rows of a rare class's table lie.
CALIBRATION_EDGES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9)
COST_FACTORS = (0.25, 0.5, 1, 2, 4)


@dataclass(frozen=True)
class Judged:
    """A model's answers beside the truth."""

    truth: Truth
    decisions: Integers
    chances: Floats  # by row, then by class
    bills: Floats  # by row: the prices of its look-ups, and what waiting for them cost

    def take(self, rows: Any) -> "Judged":
        return Judged(
            self.truth.take(rows), self.decisions[rows], self.chances[rows], self.bills[rows]
        )

    @property
    def fees(self) -> Floats:
        return np.asarray(self.bills[:, 0] + self.bills[:, 1])

    @cached_property
    def paid(self) -> Floats:
        return self.truth.incurred(self.decisions) + self.fees

    @property
    def flagged(self) -> Flags:
        return np.asarray(self.decisions == self.truth.positive)

    @property
    def risk(self) -> Floats:
        return self.chances[:, self.truth.positive]

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.risk, self.truth.is_case, self.truth.weights)


def no_bills(rows: int) -> Floats:
    return np.broadcast_to(0.0, (rows, 2))


def figures(judged: Judged) -> Figures:
    truth, flagged = judged.truth, judged.flagged
    rows, positives, alerts = truth.weights.sum(), truth.total(truth.is_case), truth.total(flagged)
    caught = truth.total(flagged & truth.is_case)
    money_saved, savings = truth.saved(judged.decisions, judged.fees)
    return Figures(
        rows=round(rows, 6),
        positives=round(positives, 6),
        alerts=alerts,
        caught=caught,
        model_cost=truth.baseline_cost - money_saved,
        prices=truth.total(judged.bills[:, 0]),
        waiting=truth.total(judged.bills[:, 1]),
        baseline_cost=truth.baseline_cost,
        baseline=truth.classes[truth.baseline],
        money_saved=money_saved,
        savings=savings,
        accuracy=truth.total(judged.decisions == truth.actual) / rows,
        precision=share(caught, alerts),
        recall=share(caught, positives),
        money_caught=share(truth.total(truth.loss * flagged), truth.total(truth.loss)),
        auc=judged.ranking.auc,
        average_precision=judged.ranking.average_precision,
    )


def classification(judged: Judged) -> Classification:
    truth, count = judged.truth, len(judged.truth.classes)
    cell = np.ravel_multi_index((truth.actual, judged.decisions), (count, count))
    cells = np.bincount(cell, truth.weights, count**2)
    confusion = cells.reshape(count, count)
    tp = confusion.diagonal()
    fn, fp = confusion.sum(axis=1) - tp, confusion.sum(axis=0) - tp
    against_the_rest = np.column_stack([tp, fn, fp, np.maximum(cells.sum() - tp - fn - fp, 0)])
    rankings = [
        Ranking.of(chances, truth.actual == index, truth.weights)
        for index, chances in enumerate(judged.chances.T)
    ]
    by_class = list(map(_rates, against_the_rest, rankings))
    return Classification(
        classes=truth.classes,
        confusion=confusion.tolist(),
        error=fn.sum() / cells.sum(),
        by_class=tuple(by_class),
        macro=Rates(**{name: _mean_of(by_class, name) for name in Rates.model_fields}),
        micro=_rates(against_the_rest.sum(axis=0), Ranking.pooled(rankings)),
    )


def calibration(judged: Judged) -> Calibration:
    truth, ranking = judged.truth, judged.ranking
    if len(truth.classes) > 2:
        is_right = judged.chances.argmax(axis=1) == truth.actual
        ranking = Ranking.of(judged.chances.max(axis=1), is_right, truth.weights)
    sizes, bin_of = ranking.hits + ranking.others, np.digitize(ranking.risks, CALIBRATION_EDGES)
    rows, expected, hits = (
        np.bincount(bin_of, each) for each in (sizes, sizes * ranking.risks, ranking.hits)
    )
    return Calibration(
        brier=ranking.brier,
        predicted=expected.sum() / rows.sum(),
        observed=hits.sum() / rows.sum(),
        bins=tuple(
            CalibrationBin(rows=n, predicted=p / n, observed=hit / n, interval=wilson(hit / n, n))
            for n, p, hit in zip(rows, expected, hits, strict=True)
            if n
        ),
    )


def wrong_costs(judged: Judged) -> tuple[WrongCosts, ...]:
    truth = judged.truth
    is_miss = truth.is_case[:, None] & (np.arange(len(truth.classes)) != truth.positive)

    def under(factor: float) -> WrongCosts:
        real = replace(truth, costs=np.where(is_miss, factor * truth.costs, truth.costs))
        money_saved, savings = real.saved(judged.decisions, judged.fees)
        return WrongCosts(factor=factor, money_saved=money_saved, savings=savings)

    return tuple(map(under, COST_FACTORS))


def _rates(counts: Floats, ranking: Ranking) -> Rates:
    """`counts` are TP, FN, FP and TN."""
    tp, fn, fp, tn = counts

    def f(beta: float) -> float | None:
        return share((1 + beta**2) * tp, (1 + beta**2) * tp + beta**2 * fn + fp)

    return Rates(
        precision=share(tp, tp + fp),
        recall=share(tp, tp + fn),
        specificity=share(tn, tn + fp),
        false_positive_rate=share(fp, tn + fp),
        false_negative_rate=share(fn, tp + fn),
        f1=f(1),
        f2=f(2),
        f_half=f(0.5),
        auc=ranking.auc,
        average_precision=ranking.average_precision,
    )


def _mean_of(by_class: list[Rates], name: str) -> float | None:
    defined = [value for each in by_class if (value := getattr(each, name)) is not None]
    return fmean(defined) if defined else None
