"""Choosers that weigh what a test gains against what its look-up costs."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from csdt_lib.engine.classic.by_gain import ByGain, first_best
from csdt_lib.engine.classic.candidates import NO_GAIN, ROUNDING
from csdt_lib.engine.classic.hunt import Division
from csdt_lib.engine.classic.offers import Offers
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.engine.criteria import entropy
from csdt_lib.lookups.tolls import Toll, Tolls
from csdt_lib.tables.columns import Floats


@dataclass(frozen=True)
class Priced(ABC):
    """The tally holds each class's rows, and then what each decision would cost on them."""

    by_gain: ByGain
    tolls: Tolls
    budget: float = math.inf  # for the prices along a path

    def __call__(self, tally: Tally, path: tuple[int, ...]) -> Division | None:
        toll, offers = self.tolls.after(path), self.offers(tally)
        offers.gains[toll.spent + toll.price > self.budget * (1 + ROUNDING)] = NO_GAIN
        column = first_best(self.scores(tally, offers, toll))
        return None if column is None else self.division(tally, offers, column)

    def offers(self, tally: Tally) -> Offers:
        return self.by_gain.offers(tally, self.by_gain.search)

    def division(self, tally: Tally, offers: Offers, column: int) -> Division:
        return self.by_gain.division(tally, offers, column)

    @abstractmethod
    def scores(self, tally: Tally, offers: Offers, toll: Toll) -> Floats: ...


class Ling(Priced):
    """Gain less price. Rows without a value stay at the node, and count for neither."""

    def offers(self, tally: Tally) -> Offers:
        return self.by_gain.offers(tally, self.by_gain.search._replace(shares_missing=True))

    def division(self, tally: Tally, offers: Offers, column: int) -> Division:
        return super().division(tally, offers, column)._replace(keeps_missing=True)

    def scores(self, tally: Tally, offers: Offers, toll: Toll) -> Floats:
        known: Floats = _size(tally) - tally.sums[tally.starts[:-1], 0]
        return offers.gains - toll.price * known


class Yuan(Priced):
    """Gain for each unit of price and waiting. Free tests go first."""

    def scores(self, tally: Tally, offers: Offers, toll: Toll) -> Floats:
        outlay = _size(tally) * (toll.price + toll.relative_wait)
        if (free := (outlay == 0) & (offers.gains > 0)).any():
            return np.where(free, offers.gains, NO_GAIN)
        return offers.gains / np.where(outlay > 0, outlay, 1)


class Ni(Priced):
    """Gain over price, which need not be in the same unit."""

    def scores(self, tally: Tally, offers: Offers, toll: Toll) -> Floats:
        return offers.gains / (_size(tally) * (1 + toll.price))


class Liu(Priced):
    """Information gain, times the correlation degree and the ratio of performance to price."""

    def scores(self, tally: Tally, offers: Offers, toll: Toll) -> Floats:
        scores, size, first = offers.gains.copy(), _size(tally), 1 + self.by_gain.search.n_classes
        for column in np.flatnonzero(scores > 0).tolist():
            entries = tally.entries(column)
            branches = offers.branches[entries]
            sums = (np.unique(branches)[:, None] == branches) @ tally.sums[entries]
            others, costs = sums[:, 2:first], sums[:, first:]
            largest = np.maximum(sums[:, 1] - others.sum(axis=1), others.max(axis=1))
            saved = max(0.0, costs.sum(axis=0).min() - costs.min(axis=1).sum())
            scores[column] *= largest.sum() / size * (1 + saved / size) / (1 + toll.price[column])
        return scores


@dataclass(frozen=True)
class NetGain(Priced):
    """Gain less price and waiting."""

    worth: float = 1.0  # of one unit of gain, in money

    def scores(self, tally: Tally, offers: Offers, toll: Toll) -> Floats:
        return offers.gains - _size(tally) * (toll.price + toll.wait) / self.worth


def by_information(by_gain: ByGain) -> ByGain:
    """Unlike direct cost, entropy sees a test that changes no decision until another follows."""
    return replace(by_gain, search=by_gain.search.on_classes(entropy))


def _size(tally: Tally) -> float:
    return float(tally.sums[tally.entries(0), 0].sum())
