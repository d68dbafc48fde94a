"""One tree, grown on cost entropy from the raw labels or from a teacher's probabilities.

The same constants suit 300 rows and millions, because each is counted in evidence (nats or rows).
"""

import math
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.calibration import printable, shrunk_shares
from csdt_lib.engine.features import Binned
from csdt_lib.engine.forest import leaves_of, node_weights
from csdt_lib.engine.growing import Grower, GrownTree
from csdt_lib.engine.histograms import Stats
from csdt_lib.engine.monotone import made_monotone
from csdt_lib.engine.pruning import cut_back, prune, weakest_last_split, without_idle_splits
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.lesson import Lesson
from csdt_lib.estimators.readability import READABLE_SPLITS
from csdt_lib.estimators.training import Training
from csdt_lib.model.freezing import Freezer
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats

MIN_LEAF_ROWS = 5
LEVEL_PRIOR_ROWS = 10.0
TAUGHT_SPLIT_PRICE = 0.1


@dataclass(frozen=True)
class TreeDraft:
    training: Training
    binned: Binned
    routes: Routes
    node_shares: Floats
    rows: Floats | None = None  # in each node, if already counted

    @property
    def n_splits(self) -> int:
        return len(self.routes.splits)

    def shares(self, bins: Bins) -> Floats:
        return self.node_shares.take(leaves_of(self.routes, bins), axis=0)

    def frozen(self) -> Model:
        training, binned, shares, rows = self.training, self.binned, self.node_shares, self.rows
        if rows is None:
            rows = node_weights(self.routes, binned.bins, training.weights)
        if binned.has_monotone_numbers:
            risk = made_monotone(
                self.routes, shares[:, training.positive_index], rows, binned.layout
            )
            shares = training.by_class(risk)
        routes, shares, kept = without_idle_splits(self.routes, printable(shares))
        freezer = Freezer(binned)
        tree = freezer.tree(routes, rows[kept], shares)
        return training.model("tree", freezer.columns(), [tree])


def fit_tree(training: Training, binned: Binned, max_leaves: int, workers: Workers) -> TreeDraft:
    """Pruned of what luck would gain, with leaves drawn towards their parents."""
    emphasis = _class_emphasis(training)
    stats = Stats(_stats(np.eye(len(emphasis)), emphasis, training), training.codes)
    if training.weights is not None:
        stats = Stats(stats.table[training.codes] * training.weights[:, None])
    rules = _rules(training, emphasis)._replace(luck=1.0)
    grown = Grower(binned.layout, rules, len(emphasis), max_leaves, workers).grow(
        binned.bins, stats
    )
    tree = prune(grown, price=0.5 + math.log(len(binned.features)))
    counts = _counts(tree, emphasis, training)
    shares = shrunk_shares(tree.routes, counts)
    return TreeDraft(training, binned, tree.routes, shares, counts.sum(axis=1))


def taught_tree_drafts(lesson: Lesson, max_leaves: int, workers: Workers) -> list[TreeDraft]:
    """Trees of every size, largest first: grown to twice the size, then cut back."""
    training, pool = lesson.training, lesson.pool
    emphasis = _class_emphasis(training)
    stats = _stats(lesson.shares, emphasis, training) * lesson.teacher.weights[:, None]
    grower = Grower(pool.layout, _rules(training, emphasis), len(emphasis), 2 * max_leaves, workers)
    tree, drafts = prune(grower.grow(pool.bins, stats), TAUGHT_SPLIT_PRICE), []
    while True:
        if len(tree.routes.splits) < max_leaves:
            counts = _counts(tree, emphasis, training)
            shares = counts / counts.sum(axis=1, keepdims=True)
            drafts.append(TreeDraft(training, lesson.binned, tree.routes, shares))
        if not tree.routes.splits:
            return drafts
        stays = tree.routes.column != LEAF
        stays[weakest_last_split(tree)] = False
        tree = cut_back(tree, stays)


def _rules(training: Training, emphasis: Floats) -> SplitRules:
    min_rows = min(MIN_LEAF_ROWS, float(training.class_weights.sum()) / 10)
    return READABLE_SPLITS._replace(
        min_weight=min_rows * float(emphasis.max()),
        level_prior=LEVEL_PRIOR_ROWS * float(emphasis.min()),
    )


def _class_emphasis(training: Training) -> Floats:
    """A weight for each class's rows, which draws splits towards the risk where decisions turn.

    The square root of the cost ratio does better than the ratio, which chases single rows.
    """
    emphasis = np.ones(len(training.labels))
    if not training.is_binary:
        return emphasis
    odds = (1 - training.base_rate) / training.base_rate
    tilt = math.sqrt(np.clip(training.cost_ratio, min(1, odds), max(1, odds)))
    emphasis[training.positive_index] = tilt
    # Rescaled so that a useless split gains as much as it would on plain counts.
    tilted_share = tilt / (tilt + odds)
    return np.asarray(emphasis / (tilted_share + (1 - tilted_share) * tilt))


def _stats(shares: Floats, emphasis: Floats, training: Training) -> Floats:
    """The engine's statistics for rows with these shares of each class."""
    stats = np.ascontiguousarray((shares * emphasis)[:, training.stat_order])
    stats[:, 0] = stats.sum(axis=1)
    return stats


def _counts(tree: GrownTree, emphasis: Floats, training: Training) -> Floats:
    """The reverse of `_stats`: each node's rows of each class."""
    counts = tree.totals.copy()
    counts[:, 0] -= counts[:, 1:].sum(axis=1)
    return np.asarray((counts[:, np.argsort(training.stat_order)] / emphasis).clip(0))
