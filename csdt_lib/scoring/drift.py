"""Whether today's rows, scores and alerts look like those of training. It needs no labels."""

from collections.abc import Iterator
from math import sqrt
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from csdt_lib.lookups.billing import replay
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats, Integers, level_names, numbers, positions
from csdt_lib.tables.times import days_of

QUANTILES = (*np.arange(1, 10) / 10, 0.99)
LEVELS = 10
SAMPLE_ROWS = 50_000
MIN_ROWS = 100
PSI_LIMIT = 0.2
NULL_JUMP = 0.05
ALERT_FACTOR = 2


class Spread(BaseModel):
    """A column's training rows by bin: between `edges`, or by `levels`. The last is missing."""

    edges: tuple[float, ...] = ()
    levels: tuple[str, ...] | None = None
    counts: tuple[int, ...] = ()
    limit: float = PSI_LIMIT
    """Higher for a column that differed from day to day in training, as a weekday does."""

    @classmethod
    def of(cls, column: pd.Series, is_text: bool, days: list[Integers]) -> Self:
        if is_text:
            codes, levels = level_names(column)
            commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:LEVELS]
            spread = cls(levels=tuple(levels[code] for code in commonest))
        else:
            spread = cls(edges=_edges(_coarse(column)))
        bins = spread.bins(column)
        spread.counts = tuple(spread.count(bins).tolist())
        daily = [spread.psi(spread.count(bins[rows])) for rows in days]
        spread.limit = max([PSI_LIMIT, *(1.5 * each for each in daily)])
        return spread

    def bins(self, column: pd.Series) -> Integers:
        if self.levels is None:
            values = _coarse(column)
            found = np.isnan(values) * np.uint8(len(self.edges) + 1)
            for edge in np.array(self.edges, np.float32):  # so few that a search would be slower
                found += values > edge
            return np.asarray(found)
        codes, levels = level_names(column)
        bins = positions(levels, self.levels, absent=len(self.levels))
        bins[-1] = len(self.levels) + 1
        return bins[codes]

    def count(self, bins: Integers) -> Integers:
        return np.bincount(bins, minlength=len(self.levels or self.edges) + 2)

    def psi(self, counts: Integers) -> float:
        """The population stability index, smoothed so that an empty bin keeps it finite."""
        then = (np.array(self.counts) + 0.5) / (sum(self.counts) + len(counts) / 2)
        now = (counts + then * len(counts)) / (counts.sum() + len(counts))
        return float(((now - then) * np.log(now / then)).sum())


class Baseline(BaseModel):
    columns: dict[str, Spread]
    scores: Spread
    alert_rate: float

    @classmethod
    def of(cls, model: Model, rows: pd.DataFrame, times: pd.Series | None) -> Self:
        chosen = np.sort(np.random.default_rng(0).permutation(len(rows))[:SAMPLE_ROWS])
        sample = rows[list(model.columns_needed)].take(chosen)
        days = [] if times is None else _rows_by_day(times.take(chosen))
        said = replay(model, sample)
        return cls(
            columns={
                name: Spread.of(sample[name], name in model.text_columns, days)
                for name in model.columns_needed
                if name not in model.lookups  # they are fetched for chosen rows only
            },
            scores=Spread.of(pd.Series(said.chances[:, model.positive_index]), False, days),
            alert_rate=float((said.decisions == model.positive_index).mean()),
        )


class Drift(BaseModel):
    psi: dict[str, float]
    score_psi: float
    alert_rate: float
    """Before any budget."""
    findings: tuple[str, ...]


class DriftWatch:
    """Counts batch after batch into the baseline's bins."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline, self._alerts = baseline, 0
        self._spreads = [*baseline.columns.values(), baseline.scores]
        self._counts = [np.zeros(len(spread.counts), np.int64) for spread in self._spreads]

    def see(self, rows: pd.DataFrame, risk: pd.Series, alerts: int) -> None:
        self._alerts += alerts
        columns = [*(rows[name] for name in self._baseline.columns), risk]
        for spread, counts, column in zip(self._spreads, self._counts, columns, strict=True):
            counts += spread.count(spread.bins(column))

    def result(self) -> Drift | None:
        """None for too few rows to tell."""
        rows = int(self._counts[-1].sum())
        if rows < MIN_ROWS:
            return None
        pairs = list(zip(self._spreads, self._counts, strict=True))
        subjects = [*(f"column {name!r}" for name in self._baseline.columns), "the scores"]
        findings = [
            finding
            for subject, pair in zip(subjects, pairs, strict=True)
            for finding in _shifts(subject, *pair)
        ]
        *psi, score_psi = (round(spread.psi(counts), 4) for spread, counts in pairs)
        return Drift(
            psi=dict(zip(self._baseline.columns, psi, strict=True)),
            score_psi=score_psi,
            alert_rate=self._alerts / rows,
            findings=(*findings, *_alert_shift(self._alerts, rows, self._baseline.alert_rate)),
        )


def _shifts(subject: str, spread: Spread, counts: Integers) -> Iterator[str]:
    rows, trained_on = int(counts.sum()), sum(spread.counts)
    looseness = 1 / rows + 1 / trained_on  # by chance, PSI is about this times the number of bins
    then, now = spread.counts[-1] / trained_on, counts[-1] / rows
    if abs(now - then) > NULL_JUMP + 3 * sqrt(then * (1 - then) * looseness):
        yield f"Drift in {subject}: {now:.0%} is missing, against {then:.0%} in training."
    elif (psi := spread.psi(counts)) > spread.limit + 2 * len(counts) * looseness:
        yield f"Drift in {subject}: PSI {psi:.2f}, where up to {spread.limit:.2f} is usual."


def _alert_shift(alerts: int, rows: int, usual: float) -> Iterator[str]:
    expected = usual * rows
    is_large = not expected / ALERT_FACTOR <= alerts <= expected * ALERT_FACTOR
    if is_large and abs(alerts - expected) > 4 * sqrt(expected + 1):
        yield f"Drift in the alert rate: {alerts / rows:.2%}, against {usual:.2%} in training."


def _edges(values: Floats) -> tuple[float, ...]:
    """The first is just below the first decile, so that a constant can be seen to fall."""
    finite = values[np.isfinite(values)]
    if not len(finite):
        return ()
    edges = np.unique(np.quantile(finite, QUANTILES, method="lower"))
    return (float(np.nextafter(edges[0], np.float32(-np.inf))), *edges.tolist())


def _coarse(column: pd.Series) -> Floats:
    """In single precision, so that a trip through text moves no value across an edge."""
    with np.errstate(over="ignore"):
        return numbers(column).astype(np.float32)


def _rows_by_day(times: pd.Series) -> list[Integers]:
    days = times.groupby(days_of(times).to_numpy()).indices.values()
    return [np.asarray(rows) for rows in days if len(rows) >= MIN_ROWS]
