"""Choosers that take the column of most gain, or of the best gain ratio."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csdt_lib.engine.classic.candidates import NO_GAIN, ROUNDING, TWO_WAY, Bench, Search
from csdt_lib.engine.classic.hunt import Division
from csdt_lib.engine.classic.offers import Offers, offers_of
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.engine.criteria import gini
from csdt_lib.tables.columns import Flags, Floats

_FEW_ROWS_PER_CLASS, _MANY_ROWS_PER_CLASS = 500, 1000


@dataclass
class ByGain:
    search: Search
    is_text: Flags
    barred: Flags  # columns that it may not test
    n_rows: int  # the most that a node can hold
    n_stats: int
    falls_back: bool = False  # on cost Gini, where a minimum-type cost shows no gain
    gain_floor: Callable[[Floats], float] = np.mean  # for a ratio, from the positive gains

    def __call__(self, tally: Tally, path: tuple[int, ...]) -> Division | None:
        for search in self.searches:
            offers = self.offers(tally, search)
            if (column := self._best(offers)) is not None:
                return self.division(tally, offers, column)
        return None

    @cached_property
    def searches(self) -> list[Search]:
        return [self.search, self.search.on_classes(gini)] if self.falls_back else [self.search]

    def offers(self, tally: Tally, search: Search) -> Offers:
        return offers_of(tally, self.is_text, self.barred, search, self._bench)

    def division(self, tally: Tally, offers: Offers, column: int) -> Division:
        branches, search = offers.branches[tally.entries(column)], self.search
        return Division(column, branches, search.shares_missing, search.branching != TWO_WAY)

    def _best(self, offers: Offers) -> int | None:
        scores = offers.gains
        if self.search.by_ratio and (useful := scores > 0).any():
            enough = scores >= self.gain_floor(scores[useful]) * (1 - ROUNDING)
            scores = np.where(enough, scores / offers.spreads, NO_GAIN)
        return first_best(scores)

    @cached_property
    def _bench(self) -> Bench:
        return Bench.with_room(self.n_stats, self.n_rows)


def first_best(scores: Floats) -> int | None:
    """The first of the highest positive scores, however they were rounded."""
    best = scores[scores.argmax()]
    return int((scores >= best * (1 - ROUNDING)).argmax()) if best > 0 else None


def c50_gain_floor(rows_per_class: float) -> Callable[[Floats], float]:
    """The average gain on a small table; on a large one, only the price of choosing a column."""
    span = _MANY_ROWS_PER_CLASS - _FEW_ROWS_PER_CLASS
    large = min(1.0, max(0.0, (rows_per_class - _FEW_ROWS_PER_CLASS) / span))
    return lambda gains: (1 - large) * float(gains.mean()) + large * 0.9 * math.log(len(gains))
