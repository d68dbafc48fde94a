"""How well risks put the cases first: AUC, average precision, gains, deciles and cards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from csdt_lib.evaluation.results.curves import Decile, Gains, Ranked
from csdt_lib.evaluation.results.figures import Series
from csdt_lib.evaluation.truth import Truth
from csdt_lib.tables.columns import Flags, Floats, Integers

# Whole percents, and finer steps below 5%, where a rare class is won or lost.
REVIEWED = np.unique(np.r_[0:100, 100:500:10, 500:10_001:100]) / 10_000
THRESHOLDS = np.union1d(np.geomspace(1e-4, 1, 81).round(7), np.arange(101) / 100)


@dataclass(frozen=True)
class Ranking:
    """Rows of equal risk are one step, so their order in the table cannot matter."""

    step: Integers  # of each row, from the riskiest
    risks: Floats
    hits: Floats
    others: Floats

    @classmethod
    def of(cls, risk: Floats, is_hit: Flags, weights: Floats) -> "Ranking":
        return cls._merged(risk, weights * is_hit, weights * ~is_hit)

    @classmethod
    def pooled(cls, rankings: Sequence["Ranking"]) -> "Ranking":
        """All their steps in one order."""
        parts = ((each.risks, each.hits, each.others) for each in rankings)
        return cls._merged(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def _merged(cls, risk: Floats, hits: Floats, others: Floats) -> "Ranking":
        step, falling = pd.factorize(-risk, sort=True)
        counts = (np.bincount(step, each) for each in (hits, others))
        return cls(step.astype(np.min_scalar_type(len(falling))), -falling, *counts)  # type: ignore[arg-type]

    @property
    def is_defined(self) -> bool:
        return bool(self.hits.any() and self.others.any())

    @property
    def auc(self) -> float | None:
        return float(auc_of(self.hits, self.others)) if self.is_defined else None

    @property
    def average_precision(self) -> float | None:
        return float(average_precision_of(self.hits, self.others)) if self.is_defined else None

    @property
    def brier(self) -> float:
        misses = self.hits * (1 - self.risks) ** 2 + self.others * self.risks**2
        return float(misses.sum() / (self.hits + self.others).sum())


def auc_of(hits: Floats, others: Floats) -> Floats:
    """From counts by step, along the last axis. A tie is half a win."""
    wins = (others * (hits.cumsum(axis=-1) - hits / 2)).sum(axis=-1)
    return np.asarray(wins / hits.sum(axis=-1) / others.sum(axis=-1))


def average_precision_of(hits: Floats, others: Floats) -> Floats:
    reviewed = (hits + others).cumsum(axis=-1)
    precision = hits.cumsum(axis=-1) / np.where(reviewed, reviewed, 1)
    return np.asarray((hits * precision).sum(axis=-1) / hits.sum(axis=-1))


def ranked(truth: Truth, ranking: Ranking, bills: float = 0) -> Ranked:
    """The `bills` for look-ups are paid to learn the risks, however few rows are then reviewed."""
    if_flagged = truth.costs[:, truth.positive]
    gain, ones = truth.if_passed - if_flagged, np.ones(len(if_flagged))

    def running(values: Floats | Flags, steps: Integers | Flags = ranking.step) -> Floats:
        return np.append(0, np.bincount(steps, truth.weights * values).cumsum())

    def curve(
        values: Floats | Flags, steps: Integers | Flags = ranking.step, start: float = 0
    ) -> Series:
        rows, totals = running(ones, steps), start + running(values, steps)
        return tuple(np.interp(REVIEWED * rows[-1], rows, totals).round(6).tolist())

    rows, hits, loss = running(ones), running(truth.is_case), truth.total(truth.loss)
    tenths = np.linspace(0, rows[-1], 11)
    found = np.interp(tenths, rows, hits)
    profit = running(gain)[np.searchsorted(-ranking.risks, -THRESHOLDS, side="right")]

    def decile(reviewed: float, found: float) -> Decile:
        response, captured = found / reviewed, found / hits[-1]
        lift = response * rows[-1] / hits[-1]
        return Decile(rows=reviewed, hits=found, response=response, captured=captured, lift=lift)

    return Ranked(
        gains=Gains(
            reviewed=REVIEWED.tolist(),
            cases=curve(truth.is_case / hits[-1]),
            money=curve(truth.loss / loss) if loss else None,
            outlay=curve(if_flagged, start=bills),
            profit=curve(gain, start=-bills),
            perfect_outlay=curve(if_flagged, ~truth.is_case),
            perfect_profit=curve(gain, ~truth.is_case),
        ),
        deciles=tuple(map(decile, np.diff(tenths), np.diff(found))),
        cumulative_deciles=tuple(map(decile, tenths[1:], found[1:])),
        thresholds=THRESHOLDS.tolist(),
        cost_at_threshold=(truth.total(truth.if_passed) + bills - profit).round(6).tolist(),
    )


def card_precision(risk: Floats, is_case: Flags, cards: Integers, when: pd.Series, k: int) -> float:
    """The share of each day's k riskiest cards that are compromised, averaged over the days.

    A card that has been caught leaves the later days. Tied cards share the last places pro rata.
    """
    rows = pd.DataFrame(
        {"day": when.dt.normalize().array, "card": cards, "risk": risk, "hit": is_case}
    )
    at_large, daily = np.ones(cards.max() + 1), []
    for _, today in rows.groupby(["day", "card"], as_index=False).max().groupby("day"):
        card, hit = today["card"].to_numpy(), today["hit"].to_numpy()
        ranking = Ranking.of(today["risk"].to_numpy(), hit, at_large[card])
        sizes = ranking.hits + ranking.others
        places = np.clip(k - (sizes.cumsum() - sizes), 0, sizes)
        checked = np.divide(places, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
        caught = at_large[card] * hit * checked[ranking.step]
        at_large[card] -= caught
        daily.append(caught.sum() / k)
    return float(np.mean(daily))
