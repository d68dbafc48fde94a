"""Signs of a bad night that no single row shows. Each check yields its objections, in words."""

from collections.abc import Iterator
from math import sqrt
from statistics import fmean

import numpy as np
import pandas as pd

from csdt_lib.evaluation.ranking import Ranking
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.promotion.sides import Challenger, Champion, Sample
from csdt_lib.sources.plan import Plan
from csdt_lib.tables.columns import numbers
from csdt_lib.tables.times import TICK, days_of, longest_gap

STANDARD_ERRORS = 3  # chance passes about one night in 700
UNIT_JUMP = 20  # a change to cents is 100
MIN_ROWS_FOR_A_MEDIAN = 30
MIN_DAYS_TO_COMPARE = 3
MIN_SHARE_OF_POSITIVES = 0.5


def held_out_auc(evaluation: Evaluation) -> tuple[float | None, float]:
    """The AUC, and what chance can reach. Of many classes, each counts by its rows."""
    by_class, confusion = evaluation.classification.by_class, evaluation.classification.confusion
    if len(by_class) == 2:
        return evaluation.auc, 0.5 + _noise(evaluation.rows, evaluation.positives)
    judged = [
        (c.auc, sum(line)) for c, line in zip(by_class, confusion, strict=True) if c.auc is not None
    ]
    if not judged:
        return None, 1.0
    aucs, sizes = zip(*judged, strict=True)
    noises = [_noise(evaluation.rows, size) for size in sizes]
    return fmean(aucs, sizes), 0.5 + fmean(noises, sizes)


def no_better_than_chance(evaluation: Evaluation) -> Iterator[str]:
    auc, needed = held_out_auc(evaluation)
    if auc is None:
        yield "It cannot be shown to beat chance: the held-out rows are all of one class."
    elif auc <= needed:
        yield (
            f"It does not beat chance: its held-out AUC is {auc:.3f}, and with so many rows "
            f"chance reaches {min(needed, 1):.3f}. The labels may be shuffled, or too few."
        )
    elif evaluation.money_saved < 0:
        yield f"On held-out rows it loses {-evaluation.money_saved:,.0f} against using no model."


def unrelated_labels(challenger: Challenger, usual_auc: float) -> Iterator[str]:
    """The newest rows, or one day of them, on which a model that works elsewhere is at chance."""
    recent = challenger.withheld
    if recent.times is None or not len(recent):
        return
    risk, days = challenger.model.risk(recent.features), days_of(recent.times).to_numpy()
    periods = {f"the rows of {pd.Timestamp(day).date()}": days == day for day in np.unique(days)}
    for name, rows in ({"the newest rows": np.ones(len(days), bool)} | periods).items():
        actual = recent.truth.is_case[rows]
        noise = _noise(len(actual), int(actual.sum()))
        auc = Ranking.of(risk[rows], actual, np.ones(len(actual))).auc
        if auc is not None and auc <= 0.5 + noise and auc < usual_auc - noise:
            yield (
                f"It does not beat chance on {name}: its AUC there is {auc:.3f}, against "
                f"{usual_auc:.3f} before. Their labels may be shuffled, or the fraud is new."
            )
            return


def lost_labels(challenger: Challenger, champion: Champion) -> Iterator[str]:
    """A fraud whose label is lost reads as a good payment, which no trial can notice."""
    before = champion.origin
    for name, rows in [("training", challenger.learnt), ("newest", challenger.withheld)]:
        found, expected = int(rows.truth.is_case.sum()), len(rows) * before.positives / before.rows
        noise = STANDARD_ERRORS * sqrt(expected * (1 + len(rows) / before.rows))
        if found < min(expected * MIN_SHARE_OF_POSITIVES, expected - noise):
            yield (
                f"The {len(rows):,} {name} rows have {found:,} positives, where the live model's "
                f"rate gives {expected:,.0f}. Labels may be missing."
            )
            return


def changed_units(challenger: Challenger) -> Iterator[str]:
    """One bad daily file hides in the median of a whole window, so each day has its own."""
    samples = [each for each in (challenger.learnt, challenger.withheld) if each.times is not None]
    for name in challenger.model.costs.columns if samples else ():
        by_day = pd.concat(_by_day(each, name) for each in samples).groupby(level=0)
        medians = by_day.median()[by_day.count() >= MIN_ROWS_FOR_A_MEDIAN]
        usual = medians.median()
        odd = medians[
            (medians > usual * UNIT_JUMP) | (medians.between(0, usual / UNIT_JUMP, "neither"))
        ]
        if len(medians) >= MIN_DAYS_TO_COMPARE and usual > 0 and len(odd):
            yield (
                f"Column {name!r} seems to change its unit: its median is {odd.iloc[-1]:,.6g} on "
                f"{odd.index[-1]:%Y-%m-%d}, and usually {usual:,.6g}."
            )


def stopped_source(challenger: Challenger) -> Iterator[str]:
    """If the export has died, a window slides on and each night's model learns from less."""
    settings, samples = challenger.settings, (challenger.learnt, challenger.withheld)
    if settings.window is None:
        return
    days = days_of(pd.concat(each.times for each in samples if each.times is not None))
    end = Plan.of(settings).window(settings.run_date, settings.window).end
    due = (pd.Timestamp(end) - TICK).normalize()
    if due - days.max() >= longest_gap(days):
        yield f"The data stops on {days.max():%Y-%m-%d}, and should run to {due:%Y-%m-%d}."


def _by_day(rows: Sample, name: str) -> pd.Series:
    assert rows.times is not None
    return pd.Series(numbers(rows.features[name]), index=days_of(rows.times))


def _noise(rows: float, positives: float) -> float:
    """How far from 0.5 chance can put an AUC, by the variance of the Mann-Whitney statistic."""
    pairs = positives * (rows - positives)
    return STANDARD_ERRORS * sqrt((rows + 1) / (12 * pairs)) if pairs else np.inf
