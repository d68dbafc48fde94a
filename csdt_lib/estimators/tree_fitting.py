"""One tree from the raw labels: grown on cost entropy, pruned of luck, with shrunken leaves.

The same constants suit 300 rows and millions, because each is counted in evidence (nats or rows).
"""

import math

import numpy as np

from csdt_lib.engine.calibration import printable, shrunk_shares
from csdt_lib.engine.criteria import ENTROPY
from csdt_lib.engine.features import Binned
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.pruning import prune
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.training import Training
from csdt_lib.model.conditions import MAX_NAMED_LEVELS
from csdt_lib.model.freezing import Freezer
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats

MIN_LEAF_ROWS = 5
LEVEL_PRIOR_ROWS = 10.0


def fit_tree(training: Training, binned: Binned, max_leaves: int, workers: Workers) -> Model:
    emphasis = _class_emphasis(training)
    lightest_row = float(emphasis.min())
    rules = SplitRules(
        ENTROPY,
        min_weight=min(MIN_LEAF_ROWS, training.class_weights.sum() / 10) * float(emphasis.max()),
        level_prior=LEVEL_PRIOR_ROWS * lightest_row,
        max_levels=MAX_NAMED_LEVELS,
        luck=1.0,
    )
    # Growth goes on through splits that gain nothing, as the first split of an XOR does.
    grower = Grower(
        binned.layout, rules, len(emphasis), max_leaves, min_gain=-math.inf, workers=workers
    )
    grown = grower.grow(binned.bins, _class_stats(training, emphasis))
    tree = prune(grown, price=0.5 + math.log(len(binned.features)))
    counts = np.empty_like(tree.totals)
    counts[:, training.stat_order[1:]] = tree.totals[:, 1:]
    counts[:, training.stat_order[0]] = tree.totals[:, 0] - tree.totals[:, 1:].sum(axis=1)
    counts = (counts / emphasis).clip(0)
    freezer = Freezer(binned)
    shares = printable(shrunk_shares(tree.routes, counts))
    frozen = freezer.tree(tree.routes, counts.sum(axis=1), shares)
    return training.model("tree", freezer.columns(), [frozen])


def _class_emphasis(training: Training) -> Floats:
    """A weight for each class's rows, which draws splits towards the risk where decisions turn.

    The square root of the cost ratio does better than the ratio, which chases single rows.
    """
    emphasis = np.ones(len(training.labels))
    if not training.is_binary:
        return emphasis
    share = training.class_weights[training.positive_index] / training.class_weights.sum()
    odds = (1 - share) / share
    tilt = math.sqrt(np.clip(training.cost_ratio, min(1, odds), max(1, odds)))
    emphasis[training.positive_index] = tilt
    # Rescaled so that a useless split gains as much as it would on plain counts.
    tilted_share = tilt / (tilt + odds)
    return np.asarray(emphasis / (tilted_share + (1 - tilted_share) * tilt))


def _class_stats(training: Training, emphasis: Floats) -> Floats:
    of_class = np.diag(emphasis)[:, training.stat_order]
    of_class[:, 0] = emphasis
    stats = np.ascontiguousarray(of_class).take(training.codes, axis=0)
    if training.weights is not None:
        stats *= training.weights[:, None]
    return stats
