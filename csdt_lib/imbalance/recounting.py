"""Count a frozen model's nodes again, on real rows instead of resampled ones."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.calibration import printable, shrunk_shares
from csdt_lib.engine.forest import node_weights
from csdt_lib.engine.monotone import made_monotone
from csdt_lib.engine.routing import Routes
from csdt_lib.engine.splitting import Layout
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Node, Tree
from csdt_lib.tables.columns import Floats


def with_real_leaves(model: Model, real: Rows, monotone: Mapping[str, int]) -> Model:
    """The same tree, with the real rows' class shares."""
    (tree,), ((routes, counts),) = model.trees, _class_counts(model, real)
    rows, index = counts.sum(axis=1), model.positive_index
    shares = shrunk_shares(routes, counts)
    if monotone:
        risk = made_monotone(routes, shares[:, index], rows, _layout(tree, routes, monotone))
        shares[:, index], shares[:, 1 - index] = risk, 1 - risk
    return model.replaced(trees=[_refilled(tree, rows, printable(shares).tolist())])


def with_real_rows(model: Model, real: Rows) -> Model:
    """The same model, stating how many real rows meet each rule."""
    trees = [
        _refilled(tree, counts.sum(axis=1), [node.value for node in tree.nodes])
        for tree, (_, counts) in zip(model.trees, _class_counts(model, real), strict=True)
    ]
    return model.replaced(trees=trees)


def _class_counts(model: Model, real: Rows) -> Iterator[tuple[Routes, Floats]]:
    """Each tree's routes, and the real rows of each class in each of its nodes."""
    bins = model.scorer.by_blocks(real.features, lambda _, bins: bins)
    by_class = [(real.codes == code) * real.row_weights for code in range(len(model.classes))]
    for routes in model.scorer.predictor.routes:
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
    return tree.replaced(nodes=[Node(rows=n, value=new, split=old.split) for old, n, new in nodes])
