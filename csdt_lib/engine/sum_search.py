"""The search for a good sum of tiny trees: grow too large, prune, and revisit every cut."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.criteria import left_sum, newton
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.links import logistic, softplus
from csdt_lib.engine.monotone import is_cut
from csdt_lib.engine.splitter import Counted, Splitter
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.tree_sum import RIDGE, Fork, Place, TreeSum
from csdt_lib.tables.columns import Floats

MAX_CONDITIONS = 3
MIN_GAIN = 0.05  # nats
_SWAP_ROUNDS = 2
_NEW_TREES_TRIED = 4
_SHORTLIST = 8
_STALE_MARGIN = 0.7


class _Candidate(NamedTuple):
    gain: float
    place: Place
    column: int
    goes_left: Bins
    scored: int


class SumSearch:
    def __init__(self, model: TreeSum, rules: SplitRules) -> None:
        self._model, self._layout = model, model.binned.layout
        bins, self._columns = (
            model.binned.bins,
            np.arange(model.binned.bins.shape[1], dtype=np.uint32),
        )
        self._splitter = Splitter(bins, self._layout, rules._replace(criterion=newton, ridge=RIDGE))
        undirected = self._layout._replace(direction=np.zeros_like(self._layout.direction))
        self._mover = Splitter(bins, undirected, rules._replace(criterion=left_sum))

    def shrinking(self, max_splits: int) -> Iterator[TreeSum]:
        """The model at its full size, then again after each further split is removed."""
        spare = max(2, max_splits // 4)
        self._grow(max_splits + 2 * spare, spare)
        for _ in range(_SWAP_ROUNDS):
            self._prune(max_splits)
            self._revisit_cuts()
            self._grow(max_splits + spare, 2 * spare)
        self._prune(max_splits)
        self._revisit_cuts()
        self._prune(max_splits)
        yield self._model
        while self._model.forks:
            self._prune(len(self._model.forks) - 1)
            yield self._model

    def _grow(self, size: int, revisit_every: int) -> None:
        for place in self._model.open_places():
            place.last_gain = np.inf
        added = 0
        while len(self._model.forks) < size and (best := self._best_candidate()):
            self._model.add(*best[1:])
            if (added := added + 1) % revisit_every == 0:
                self._revisit_cuts()

    def _prune(self, size: int) -> None:
        """Remove the least useful splits down to `size`, and any that point the wrong way."""
        model = self._model
        while model.forks:
            variances = np.diag(np.linalg.inv(model.hessian))[1:]
            worth = {
                fork: fork.coefficient**2 / variance * (-1 if self._points_wrong(fork) else 1)
                for fork, variance in zip(model.forks, variances, strict=True)
                if fork.is_last
            }
            weakest = min(worth, key=lambda fork: _rounded(worth[fork]))
            if len(model.forks) <= size and worth[weakest] > MIN_GAIN:
                return
            model.remove(weakest)

    def _points_wrong(self, fork: Fork) -> bool:
        rise = fork.coefficient if fork.scored else -fork.coefficient
        against = rise * self._layout.direction[fork.column] < 0
        return against and is_cut(fork.goes_left, self._layout, fork.column)

    def _best_candidate(self) -> _Candidate | None:
        model, (weights, targets, _) = self._model, self._model.targets
        chances = logistic(model.scores)
        # Curvature a third of the way to the target follows the true gain even for rare
        # positives, where the curvature at the start makes any small pure group look vast.
        midway = chances + (targets - chances) / 3
        stats = np.column_stack([weights * midway * (1 - midway), weights * (targets - chances)])
        known, found = dict[Place, Counted](), list[_Candidate]()
        for place in sorted(model.open_places(), key=lambda place: -place.last_gain):
            if len(found) >= _SHORTLIST and place.last_gain < _STALE_MARGIN * found[0].gain:
                break
            splits = list(self._splits_of(place, self._counted(place, stats, known)))
            place.last_gain = splits[0].gain if splits else 0.0
            found = sorted(found + splits, key=lambda candidate: -candidate.gain)
        curvature, inverse = weights * chances * (1 - chances), np.linalg.inv(model.hessian)
        return max(
            found[:_SHORTLIST],
            key=lambda each: _rounded(each.gain * self._novelty(each, curvature, inverse)),
            default=None,
        )

    def _counted(self, place: Place, stats: Floats, known: dict[Place, Counted]) -> Counted:
        """The larger side of a fork is what the smaller leaves, and every tree has one root."""
        place = place if place.above else self._model.root
        if place in known:
            return known[place]
        if place.above and place is not (smaller := place.above.smaller_side):
            whole, part = (
                self._counted(each, stats, known) for each in (place.above.place, smaller)
            )
            known[place] = whole.without(part)
        else:
            known[place] = self._splitter.count(stats, place.numbers, self._columns)
        return known[place]

    def _splits_of(self, place: Place, counted: Counted) -> Iterator[_Candidate]:
        columns, is_root = self._allowed(place), place is self._model.root
        for _ in range(_NEW_TREES_TRIED if is_root else 1):
            column, gain, goes_left, left_total = self._splitter.best(counted, columns)
            if not gain > MIN_GAIN:
                return
            if not (is_root and self._model.starts_with(column, goes_left)):
                lighter = int(2 * left_total[0] > counted.total[0])
                yield _Candidate(_rounded(gain), place, column, goes_left, lighter)
            if is_root:
                columns = columns[columns != column]

    def _allowed(self, place: Place) -> Rows:
        """Cuts on one column merge into one condition; lists of levels may not."""
        path = [fork.column for fork in place.path]
        cut = [column for column in path if not self._layout.is_text[column]]
        is_full = len(set(cut)) + len(path) - len(cut) >= MAX_CONDITIONS
        return np.array(sorted(set(cut)), np.uint32) if is_full else self._columns

    def _novelty(self, candidate: _Candidate, curvature: Floats, inverse: NDArray[Any]) -> float:
        """How much more the split gains because all the other terms are refitted with it."""
        model, place = self._model, candidate.place
        rows = model.divide(place.rows, candidate.column, candidate.goes_left)[candidate.scored]
        overlap = np.einsum("tr,r->t", model.terms.compress(rows, axis=1), curvature[rows])
        own, whole = overlap[0], curvature[place.rows].sum() + 1e-12
        unexplained = max(own - overlap @ inverse @ overlap, 0.0)
        return float((own - own * own / whole + RIDGE) / (unexplained + RIDGE))

    def _revisit_cuts(self) -> None:
        """Give each split the best test on its column, with all else held as it is."""
        model, (weights, targets, _) = self._model, self._model.targets
        stats = np.empty((len(weights), 2))
        chances = logistic(model.scores)
        stats[:, 0] = weights * chances * (1 - chances)
        for fork in model.forks:
            rows = np.flatnonzero(fork.place.rows)
            was_left = fork.sides[0].rows.take(rows)
            gap = model.effect(fork, 0, rows) - model.effect(fork, 1, rows)
            if_right = model.scores.take(rows) - was_left * gap
            extra = softplus(if_right + gap) - softplus(if_right) - targets.take(rows) * gap
            stats[rows, 1] = extra = extra * weights.take(rows)
            columns = np.array([fork.column], np.uint32)
            best = self._mover.best(self._mover.count(stats, fork.place.numbers, columns), columns)
            if best.gain > -np.inf and best.left_total[1] < (extra * was_left).sum() - MIN_GAIN:
                before = fork.goes_left
                model.move(fork, best.goes_left)
                if not all(leaf.rows.any() for leaf in model.open_places()):
                    model.move(fork, before)  # the cut had passed one below it
                model.scores[rows] = if_right + fork.sides[0].rows.take(rows) * gap
        model.refit()


def _rounded(gain: float) -> float:
    """So that ties go to the first, and not to the order in which rows were summed."""
    return round(gain, 7)
