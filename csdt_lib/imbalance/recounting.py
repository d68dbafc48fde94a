"""Give a model that was fitted to resampled rows the probabilities of the real ones.

Weights restore each class's total, but not its spread: a learner seeks out the corners that
undersampling emptied or that only synthetic rows fill, and is then far too sure of them.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import logit

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.calibration import printable, shift_to_mean, shrunk_shares
from csdt_lib.engine.monotone import made_monotone
from csdt_lib.engine.routing import Routes, node_weights
from csdt_lib.engine.splitting import Layout
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Node, Tree
from csdt_lib.model.predictor import Predictor
from csdt_lib.tables.columns import Floats

_NEARLY_CERTAIN = 1e-15  # a sum's probability can round to 0 or 1, which have no log-odds


def recounted(model: Model, real: Rows, monotone: Mapping[str, int]) -> Model:
    """The same splits. A tree's leaves are counted again; a sum is shifted to the base rate."""
    changes: dict[str, Any] = {}
    if model.form == "tree":
        changes["trees"] = [_recounted_tree(model, real, monotone)]
    else:
        shift = _shift(model, real)
        if model.form == "scorecard":
            shift = round(shift / model.scale) * model.scale  # by whole points
            changes["trees"] = _with_real_rows(model, real)
        changes["intercept"] = [model.intercept[0] + shift]
    # `model_copy` would keep the predictor that the model has cached.
    return Model(**{name: getattr(model, name) for name in Model.model_fields} | changes)


def _shift(model: Model, real: Rows) -> float:
    """What to add to the log-odds for the real rows' mean risk to be their share of positives."""
    log_odds = logit(model.risk(real.features).clip(_NEARLY_CERTAIN, 1 - _NEARLY_CERTAIN))
    base_rate = float(np.average(real.actual(model.positive), weights=real.weights))
    return shift_to_mean(log_odds, real.row_weights, base_rate)


def _recounted_tree(model: Model, real: Rows, monotone: Mapping[str, int]) -> Tree:
    (tree,), ((routes, counts),) = model.trees, _class_counts(model, real)
    rows, index = counts.sum(axis=1), model.positive_index
    shares = shrunk_shares(routes, counts)
    risk = made_monotone(routes, shares[:, index], rows, _layout(tree, routes, monotone))
    shares[:, index], shares[:, 1 - index] = risk, 1 - risk
    return _refilled(tree, rows, printable(shares).tolist())


def _with_real_rows(model: Model, real: Rows) -> list[Tree]:
    return [
        _refilled(tree, counts.sum(axis=1), [node.value for node in tree.nodes])
        for tree, (_, counts) in zip(model.trees, _class_counts(model, real), strict=True)
    ]


def _class_counts(model: Model, real: Rows) -> Iterator[tuple[Routes, Floats]]:
    """Each tree's routes, and the real rows of each class in each of its nodes."""
    predictor = Predictor(model.columns, model.trees)
    bins = np.concatenate(predictor.map_blocks(real.features, lambda _, bins: bins, None))
    by_class = [real.actual(label) * real.row_weights for label in model.classes]
    for routes in predictor.routes:
        yield routes, np.column_stack([node_weights(routes, bins, each) for each in by_class])


def _layout(tree: Tree, routes: Routes, monotone: Mapping[str, int]) -> Layout:
    """The direction of each column that the routes read, with room for any number of bins."""
    direction = np.zeros(routes.column.max() + 1, np.int8)
    for node, split in zip(routes.splits, tree.splits, strict=True):
        direction[routes.column[node]] = monotone.get(split.column, 0)
    offsets = BIN_LIMIT * np.arange(len(direction) + 1, dtype=np.uint32)
    return Layout(offsets, np.zeros(len(direction), bool), direction, digits=np.zeros(0, np.uint8))


def _refilled(tree: Tree, rows: Floats, values: list[Any]) -> Tree:
    nodes = zip(tree.nodes, rows, values, strict=True)
    return Tree(nodes=tuple(Node(rows=n, value=value, split=old.split) for old, n, value in nodes))
