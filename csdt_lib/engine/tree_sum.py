"""A sum of tiny trees whose leaf values are all fitted together, by logistic regression.

Each split adds one term: a coefficient for the rows on one of its sides.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT, Bins
from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.features import Binned
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.links import logistic_of, softplus_of
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.tables.columns import Flags, Floats, Integers

RIDGE = 1.0
_REACH = 2.0  # of the ridge. Beyond it the pull stays the same, so that a strong line stays strong
_MAX_NEWTON_STEPS = 12
_MAX_MOVE = 3.0
_CLOSE_ENOUGH = 0.02  # nats


class Targets(NamedTuple):
    """Row i should get the probability `chances[i]` once `offsets[i]` is added to its log-odds."""

    weights: Floats
    chances: Floats
    offsets: Floats


@dataclass(eq=False)
class Place:
    """The root of a new tree, or one side of a fork."""

    rows: Flags
    above: "Fork | None" = None
    fork: "Fork | None" = None
    last_gain: float = math.inf  # of its best split, when last looked at

    @property
    def numbers(self) -> Rows:
        return self.rows.nonzero()[0].astype(np.uint32)

    @property
    def path(self) -> list["Fork"]:
        return [*self.above.place.path, self.above] if self.above else []


@dataclass(eq=False)
class Fork:
    place: Place
    column: int
    goes_left: Bins
    scored: int  # the side that gets the coefficient
    coefficient: float = 0.0
    sides: list[Place] = field(default_factory=list)

    @property
    def smaller_side(self) -> Place:
        return min(self.sides, key=lambda side: np.count_nonzero(side.rows))

    @property
    def is_last(self) -> bool:
        return not any(side.fork for side in self.sides)


class TreeSum:
    def __init__(self, binned: Binned, targets: Targets) -> None:
        self.binned, self.targets = binned, targets
        self.forks: list[Fork] = []
        self.root = Place(np.ones(len(binned.bins), bool))
        self.scores = np.empty(len(binned.bins))  # log-odds, offsets included
        share = np.clip(np.average(targets.chances, weights=targets.weights), 1e-9, 1 - 1e-9)
        offset = np.average(targets.offsets, weights=targets.weights)
        self.intercept = math.log(share / (1 - share)) - float(offset)
        self._by_column = np.ascontiguousarray(binned.bins.T)
        self.refit()

    def open_places(self) -> list[Place]:
        return [self.root, *(side for fork in self.forks for side in fork.sides if not side.fork)]

    def starts_with(self, column: int, goes_left: Bins) -> bool:
        """Whether a tree has this test at its root already."""
        tops = (fork for fork in self.forks if fork.column == column and not fork.place.above)
        return any(np.array_equal(top.goes_left, goes_left) for top in tops)

    def add(self, place: Place, column: int, goes_left: Bins, scored: int) -> None:
        fork = Fork(Place(place.rows) if place is self.root else place, column, goes_left, scored)
        fork.place.fork = fork
        fork.sides = [Place(rows, fork) for rows in self.divide(place.rows, column, goes_left)]
        self.forks.append(fork)
        self.refit()

    def remove(self, fork: Fork) -> None:
        """Undo a fork that has none below it."""
        # The other terms start from where the curvature says that they will end up.
        spread = np.linalg.inv(self.hessian)[self.forks.index(fork) + 1]
        shift = spread * fork.coefficient / spread[self.forks.index(fork) + 1]
        self._coefficients = self._coefficients - shift
        fork.place.fork, fork.place.last_gain = None, math.inf
        self.forks.remove(fork)
        self.refit()

    def move(self, fork: Fork, goes_left: Bins) -> None:
        """Change a fork's test. The scores are left to the caller."""
        fork.goes_left = goes_left
        divided = self.divide(fork.place.rows, fork.column, goes_left)
        for side, rows in zip(fork.sides, divided, strict=True):
            side.rows = rows
            if side.fork:
                self.move(side.fork, side.fork.goes_left)

    def divide(self, rows: Flags, column: int, goes_left: Bins) -> tuple[Flags, Flags]:
        left = goes_left.view(bool).take(self._by_column[column])
        return rows & left, rows & ~left

    def effect(self, fork: Fork, side: int, rows: Integers) -> Floats:
        """What the fork and those below it would add to these rows, were they sent to `side`."""
        own = np.full(len(rows), fork.coefficient * (side == fork.scored))
        if not (below := fork.sides[side].fork):
            return own
        left = below.goes_left.view(bool).take(self._by_column[below.column].take(rows))
        own += np.where(left, self.effect(below, 0, rows), self.effect(below, 1, rows))
        return own

    def refit(self) -> None:
        self.terms = np.array([self.root.rows, *(f.sides[f.scored].rows for f in self.forks)])
        coefficients = self._coefficients
        loss, step = self._newton(coefficients)
        for _ in range(_MAX_NEWTON_STEPS):
            if step @ self.hessian @ step / 2 < _CLOSE_ENOUGH:
                break
            step *= min(1, _MAX_MOVE / np.abs(step).max())
            while (tried := self._newton(coefficients + step))[0] > loss + _CLOSE_ENOUGH:
                step /= 2
            coefficients = coefficients + step
            loss, step = tried
        self._coefficients = coefficients

    def trees(self) -> Iterator[tuple[Routes, Floats]]:
        """Each tree, with the value of each node."""
        for top in (fork for fork in self.forks if not fork.place.above):
            nodes, values = [top.place], [0.0]
            lefts = []
            for number, place in enumerate(nodes):
                lefts.append(len(nodes) if place.fork else 0)
                if fork := place.fork:
                    nodes += fork.sides
                    values += [
                        values[number] + fork.coefficient * (fork.scored == k) for k in (0, 1)
                    ]
            unused = np.zeros(BIN_LIMIT, np.uint8)
            routes = Routes(
                np.array([place.fork.column if place.fork else LEAF for place in nodes], np.int32),
                np.array(lefts, np.int32),
                np.array([place.fork.goes_left if place.fork else unused for place in nodes]),
            )
            yield routes, np.array(values)

    @property
    def _coefficients(self) -> Floats:
        return np.array([self.intercept, *(fork.coefficient for fork in self.forks)])

    @_coefficients.setter
    def _coefficients(self, values: Floats) -> None:
        self.intercept = float(values[0])
        for fork, value in zip(self.forks, values[1:].tolist(), strict=True):
            fork.coefficient = value

    def _newton(self, coefficients: Floats) -> tuple[float, Floats]:
        """The penalised loss at these coefficients, and Newton's step from them."""
        ridge: Floats = RIDGE / np.maximum(1, np.abs(coefficients) / _REACH)
        ridge[0] = 1e-6
        gradient, upper = -ridge * coefficients, np.diag(ridge)
        sums = self.scores, gradient, upper, np.empty(len(ridge) + 1, np.uint32)
        loss = _add_rows(
            self.terms, coefficients, self.targets, *sums, np.empty((2, len(self.scores)))
        )
        self.hessian: Floats = upper + np.triu(upper, 1).T
        beyond = (np.abs(coefficients[1:]) - _REACH).clip(0)
        loss += RIDGE * _REACH * beyond.sum() / 2
        step = np.asarray(np.linalg.solve(self.hessian, gradient), np.float64)
        return loss + ridge @ coefficients**2 / 2, step


@kernel
def _add_rows(
    terms: Flags,
    coefficients: Floats,
    targets: Targets,
    scores: Floats,
    gradient: Floats,
    hessian: Floats,
    active: Integers,
    spare: Floats,
) -> float:
    """Fill the scores, add to the gradient and the upper half of the Hessian; return the loss."""
    chances, losses, loss = spare[0], spare[1], 0.0
    for row in range(len(scores)):
        scores[row] = targets.offsets[row]
    for term in range(len(terms)):
        holds, coefficient = terms[term], coefficients[term]
        for row in range(len(scores)):
            scores[row] += coefficient if holds[row] else 0.0
    for row in range(len(scores)):
        chances[row], losses[row] = logistic_of(scores[row]), softplus_of(scores[row])
    for row in range(len(scores)):
        count, weight, target = 0, targets.weights[row], targets.chances[row]
        for term in range(len(terms)):
            active[np.uint64(count)] = term
            count += terms[term, row]
        loss += weight * (losses[row] - target * scores[row])
        slope = weight * (target - chances[row])
        curvature = weight * chances[row] * (1 - chances[row])
        for k in range(count):
            gradient[active[k]] += slope
            for other in range(np.uint64(k), np.uint64(count)):
                hessian[active[k], active[other]] += curvature
    return loss
