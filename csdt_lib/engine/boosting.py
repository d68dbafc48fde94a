"""Gradient boosting in stages.

A stage draws rows in proportion to their gradient, grows a few trees on that sample alone, and
only then scores every row. With rare positives the sample is a sliver of the table.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.criteria import newton
from csdt_lib.engine.features import Binned
from csdt_lib.engine.forest import Forest
from csdt_lib.engine.growing import Grower, GrownTree
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.links import probabilities_of
from csdt_lib.engine.monotone import made_monotone
from csdt_lib.engine.sampling import draw_by_importance
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.threads import SERIAL, Borrowed, Workers, blocks
from csdt_lib.tables.columns import Flags, Floats, Integers

STAGE_ROUNDS = 10
MAX_STEP = 3.0  # in log-odds; Newton's own step is vast in a leaf of a few very rare positives
_BLOCK_ROWS = 1 << 15


@dataclass(frozen=True)
class BoostRules:
    rate: float
    max_leaves: int
    ridge: float
    min_weight: float
    level_prior: float
    luck: float
    column_share: float
    row_share: float


class Problem(NamedTuple):
    binned: Binned
    targets: Flags  # one line for each class, or for the positive one of two
    weights: Floats
    intercept: Floats


class Step(NamedTuple):
    """One tree, and what its leaves add to one output."""

    tree: GrownTree
    values: Floats
    output: int


class _Lot(NamedTuple):
    columns: Rows
    dice: Bins  # a throw for each row, which is seen if that is below `limit`
    limit: int


def forest_of(steps: Sequence[Step]) -> Forest:
    return Forest(
        [step.tree.routes for step in steps],
        [step.values for step in steps],
        [step.output for step in steps],
    )


class Booster:
    """One sequence of trees. Rows of weight 0 are scored but not learnt from."""

    def __init__(
        self,
        problem: Problem,
        rules: BoostRules,
        columns: Rows,
        generator: np.random.Generator,
        workers: Workers = SERIAL,
    ) -> None:
        self.steps: list[Step] = []
        self.scores = np.repeat(problem.intercept[:, None], len(problem.weights), axis=1)
        self._problem, self._rules, self._columns = problem, rules, columns
        self._generator, self._workers = generator, workers
        # A stream of their own, or the number of rows would sway which columns are drawn.
        self._dice = generator.spawn(1)[0].bit_generator
        self._layout = problem.binned.layout
        self._is_monotone = problem.binned.has_monotone_numbers
        splits = SplitRules(
            newton, rules.min_weight, rules.ridge, rules.level_prior, luck=rules.luck
        )
        # The trees of one round are independent, so with several they get a thread each.
        self._per_tree = workers if len(problem.targets) == 1 else SERIAL
        make = partial(Grower, self._layout, splits, 2, rules.max_leaves, self._per_tree)
        self._growers = Borrowed(make)

    def advance(self, max_rounds: int = STAGE_ROUNDS) -> None:
        """Run one stage."""
        rows, weights = self._draw()
        bins = self._problem.binned.bins.take(rows, axis=0)
        targets, scores = self._problem.targets.take(rows, axis=1), self.scores.take(rows, axis=1)

        def fit(output: int, chances: Floats, lot: _Lot) -> Step:
            stats, seen = np.empty((len(rows), 2)), np.empty(len(rows), np.uint32)
            n_seen = _gradients(chances, targets[output], weights, lot.dice, lot.limit, stats, seen)
            step = self._step(bins, stats, seen[:n_seen], lot.columns, output)
            _add(forest_of([step]), bins, scores, self._per_tree)
            return step

        steps = []
        for lots in self._lots(min(max_rounds, STAGE_ROUNDS), len(rows)):
            jobs = zip(range(len(lots)), probabilities_of(scores), lots, strict=True)
            steps += self._workers.map(lambda job: fit(*job), jobs)
        _add(forest_of(steps), self._problem.binned.bins, self.scores, self._workers)
        self.steps += steps

    def _draw(self) -> tuple[Integers, Floats]:
        targets, weights = self._problem.targets, self._problem.weights
        errors = np.empty(len(weights))

        def measure(rows: slice) -> None:
            residuals = targets[:, rows] - probabilities_of(self.scores[:, rows])
            errors[rows] = np.abs(residuals).max(axis=0)

        self._workers.map(measure, blocks(len(errors), _BLOCK_ROWS))
        total = errors.sum()
        # Enough that every row with a large error is drawn, as far as the table's size allows.
        budget = min(max(5_000, 5 * total), 10_000 * min(len(targets), 4) + len(errors) / 10)
        errors += total / len(errors) / 4  # rows that look settled keep a chance
        errors *= weights
        return draw_by_importance(errors, weights, budget, self._generator)

    def _lots(self, n_rounds: int, n_rows: int) -> Iterator[list[_Lot]]:
        """For each round, what each of its trees may see."""
        rules, generator, n_trees = self._rules, self._generator, len(self._problem.targets)
        shuffled = generator.permuted(np.tile(self._columns, (n_rounds, n_trees, 1)), axis=2)
        count, limit = math.ceil(rules.column_share * len(self._columns)), 256 * rules.row_share
        for columns in np.sort(shuffled[..., :count]):
            dice = self._dice.random_raw((n_trees, n_rows // 8 + 1)).view(np.uint8)
            yield [
                _Lot(own, throws, round(limit)) for own, throws in zip(columns, dice, strict=True)
            ]

    def _step(self, bins: Bins, stats: Floats, rows: Rows, columns: Rows, output: int) -> Step:
        rules = self._rules
        with self._growers.one() as grower:
            tree = grower.grow(bins, stats, rows, columns)
        curvature = tree.totals[:, 0] + rules.ridge
        values = (tree.totals[:, 1] / curvature).clip(-MAX_STEP, MAX_STEP)
        if self._is_monotone:
            values = made_monotone(tree.routes, values, curvature, self._layout)
        return Step(tree, rules.rate * values, output)


@kernel
def _gradients(
    chances: Floats,
    targets: Flags,
    weights: Floats,
    dice: Bins,
    limit: int,
    stats: Floats,
    seen: Rows,
) -> int:
    """Fill each row's curvature and gradient, and list the rows that are seen. Count those."""
    cells, count = stats.flat, 0
    for row in range(len(chances)):
        cells[2 * row] = weights[row] * chances[row] * (1 - chances[row])
        cells[2 * row + 1] = weights[row] * (targets[row] - chances[row])
    for row in range(len(chances)):
        seen[np.uint64(count)] = row
        count += dice[row] < limit
    return count


def _add(forest: Forest, bins: Bins, scores: Floats, workers: Workers) -> None:
    parts = blocks(len(bins), _BLOCK_ROWS)
    workers.map(lambda rows: forest.add_to(scores, bins[rows], rows.start), parts)
