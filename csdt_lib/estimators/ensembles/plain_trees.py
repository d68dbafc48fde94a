"""The unpruned Gini trees that forests and AdaBoost are made of, and sums of their votes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.criteria import gini
from csdt_lib.engine.features import Binned
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.threads import SERIAL, Workers
from csdt_lib.estimators.training import Training
from csdt_lib.model.freezing import Freezer
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats

LEVEL_PRIOR_ROWS = 10.0


class PlainTree(NamedTuple):
    routes: Routes
    shares: Floats  # of each class, at each node


class PlainGrower:
    def __init__(
        self,
        training: Training,
        binned: Binned,
        max_leaves: int,
        n_drawn: int = 0,
        workers: Workers = SERIAL,
    ) -> None:
        size, self._bins = len(training.labels), binned.bins
        rules = SplitRules(gini, 1e-9, level_prior=LEVEL_PRIOR_ROWS)
        self._grower = Grower(binned.layout, rules, size, max_leaves, workers, n_drawn=n_drawn)
        self._classes = np.eye(size).take(training.codes, axis=0)
        self._classes[:, 0] = 1

    def grow(self, weights: Floats, generator: np.random.Generator) -> PlainTree:
        rows: Rows = np.flatnonzero(weights).astype(np.uint32)
        tree = self._grower.grow(
            self._bins, self._classes * weights[:, None], rows, None, generator
        )
        shares = tree.totals / tree.totals[:, :1]
        shares[:, 0] -= shares[:, 1:].sum(axis=1)
        return PlainTree(tree.routes, shares.clip(0).round(9))


def sum_of_votes(
    training: Training, binned: Binned, trees: Sequence[PlainTree], says: Sequence[float]
) -> Model:
    """Each leaf votes for its largest class, with its tree's say. It has yet to be calibrated."""
    freezer, size, frozen = Freezer(binned), len(training.labels), []
    for (routes, shares), say in zip(trees, says, strict=True):
        votes = np.where(
            routes.column[:, None] == LEAF, np.eye(size)[shares.argmax(axis=1)], shares
        )
        if training.is_binary:
            votes = 2 * votes[:, training.positive_index] - 1
        frozen.append(freezer.tree(routes, None, (say * votes).round(6) + 0.0))
    intercept = (0.0,) * (1 if training.is_binary else size)
    return training.model(
        "boosted", freezer.columns(), frozen, intercept=intercept, scale=1 / sum(says)
    )
