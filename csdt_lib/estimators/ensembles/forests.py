"""Bagging and random forests: a tree for each bootstrap sample."""

import math
from typing import Any, NamedTuple

import numpy as np

from csdt_lib.engine.features import Binned
from csdt_lib.engine.forest import leaves_of
from csdt_lib.engine.threads import Borrowed, Workers
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.binning import bin_training
from csdt_lib.estimators.ensembles.calibration import calibrated
from csdt_lib.estimators.ensembles.plain_trees import PlainGrower, PlainTree, sum_of_votes
from csdt_lib.estimators.ensembles.votes import VOTES, savings_on, says_by_savings
from csdt_lib.estimators.options import MAX_LEAVES, one_of, whole_number
from csdt_lib.estimators.training import Training
from csdt_lib.model.freezing import Freezer
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats, Integers

MAX_TREES = 10_000
WHOLE_VOTE = 1_000_000  # leaves hold whole numbers, whose sum is the same in any order
_TREES_AT_ONCE = 8


class OutOfBag(NamedTuple):
    """From the mean of the trees that did not see each row. A row that all saw is left out."""

    probabilities: Floats  # NaN for such a row
    error: float
    savings: float | None


class _Bagged(NamedTuple):
    trees: list[PlainTree]
    savings: list[float | None]
    out_of_bag: OutOfBag


@with_parameters
class ForestClassifier(Classifier):
    """A random forest: each node chooses among the square root of the number of columns.

    vote: "soft" (the mean probability), "hard" (the majority, calibrated) or "savings" (the mean,
        weighted by what each tree saves out of bag).
    `out_of_bag_` holds its estimates. See `Classifier` for the other parameters.
    """

    n_estimators: int = 100
    max_leaves: int = 1024
    vote: str = "soft"

    def _n_drawn(self, n_columns: int) -> int:
        return math.isqrt(n_columns)

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        n_trees = whole_number(self.n_estimators, "n_estimators", 1, MAX_TREES)
        max_leaves = whole_number(self.max_leaves, "max_leaves", 2, MAX_LEAVES)
        vote = one_of(self.vote, "vote", VOTES)

        def fit(rows: Training) -> Model:
            binned = bin_training(rows, workers)
            n_drawn = self._n_drawn(len(binned.features))
            bagged = _bag(
                rows, binned, n_trees, max_leaves, n_drawn, vote == "savings", generator, workers
            )
            if rows is training:
                self.out_of_bag_ = bagged.out_of_bag
            if vote == "hard":
                return sum_of_votes(rows, binned, bagged.trees, [1.0] * n_trees)
            return _mean(rows, binned, bagged)

        return calibrated(fit, training, generator) if vote == "hard" else fit(training)


class BaggedTreesClassifier(ForestClassifier):
    """Bagging: every node sees every column. It takes the parameters of `ForestClassifier`."""

    def _n_drawn(self, n_columns: int) -> int:
        return 0


def _bag(
    training: Training,
    binned: Binned,
    n_trees: int,
    max_leaves: int,
    n_drawn: int,
    prices_trees: bool,
    generator: np.random.Generator,
    workers: Workers,
) -> _Bagged:
    n_rows = len(training.codes)
    growers = Borrowed(lambda: PlainGrower(training, binned, min(max_leaves, n_rows + 1), n_drawn))

    def grow(own: np.random.Generator) -> tuple[PlainTree, Any, Floats]:
        times = _bootstrap(training, own)
        with growers.one() as grower:
            tree = grower.grow(times.astype(np.float64), own)
        unseen = np.flatnonzero(times == 0)
        leaves = leaves_of(tree.routes, binned.bins.take(unseen, axis=0))
        return tree, unseen, tree.shares.T.take(leaves, axis=1)

    trees, savings, sums = [], [], np.zeros((len(training.labels), n_rows))
    for start in range(0, n_trees, _TREES_AT_ONCE):
        own = generator.spawn(min(_TREES_AT_ONCE, n_trees - start))
        for tree, unseen, chances in workers.map(grow, own):
            trees.append(tree)
            savings.append(savings_on(training, unseen, chances.T) if prices_trees else None)
            for total, line in zip(sums, chances, strict=True):
                total[unseen] += line
    return _Bagged(trees, savings, _out_of_bag(training, sums.T))


def _bootstrap(training: Training, generator: np.random.Generator) -> Integers:
    """How often each row is drawn. A row of weight w stands for w rows."""
    size, weights = len(training.codes), training.weights
    if weights is None:
        return np.bincount(generator.integers(size, size=size), minlength=size)
    return generator.multinomial(math.ceil(min(weights.sum(), 2**62)), weights / weights.sum())


def _out_of_bag(training: Training, sums: Floats) -> OutOfBag:
    rows, chances = np.flatnonzero(sums.any(axis=1)), np.full(sums.shape, np.nan)
    chances[rows] = sums[rows] / sums[rows].sum(axis=1, keepdims=True)
    is_wrong, weights = (
        training.decide(chances[rows], rows) != training.codes[rows],
        training.row_weights[rows],
    )
    error = float(np.average(is_wrong, weights=weights)) if len(rows) else math.nan
    return OutOfBag(chances, error, savings_on(training, rows, chances[rows]))


def _mean(training: Training, binned: Binned, bagged: _Bagged) -> Model:
    freezer, says = Freezer(binned), says_by_savings(bagged.savings)
    trees = [
        freezer.tree(tree.routes, None, (tree.shares * say * WHOLE_VOTE).round())
        for tree, say in zip(bagged.trees, says, strict=True)
        if say
    ]
    return training.model("forest", freezer.columns(), trees)
