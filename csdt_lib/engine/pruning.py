"""Which splits to keep."""

import numpy as np

from csdt_lib.engine.growing import GrownTree
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.tables.columns import Flags, Floats


def prune(tree: GrownTree, price: float) -> GrownTree:
    """Keep the subtrees that gain more than `price` for each of their splits."""
    routes, worth = tree.routes, np.zeros(len(tree.gains))
    for node in reversed(routes.splits):
        left = routes.left[node]
        worth[node] = max(0.0, tree.gains[node] - price + worth[left] + worth[left + 1])
    return cut_back(tree, worth > 0)


def weakest_last_split(tree: GrownTree) -> int:
    """Of the splits with only leaves below them, the one that gains least."""
    column, left, _ = tree.routes
    last = (node for node in tree.routes.splits if (column[left[node] :][:2] == LEAF).all())
    return min(last, key=lambda node: tree.gains[node])


def cut_back(tree: GrownTree, stays_split: Flags) -> GrownTree:
    routes, kept = _keep(tree.routes, stays_split)
    return GrownTree(routes, tree.totals[kept], tree.gains[kept])


def without_idle_splits(routes: Routes, values: Floats) -> tuple[Routes, Floats, Flags]:
    """The tree without the splits whose leaves all hold one value, and which nodes stay."""
    values, matters = values.copy(), routes.column != LEAF
    for node in reversed(routes.splits):
        left = routes.left[node]
        if not matters[left : left + 2].any() and np.array_equal(values[left], values[left + 1]):
            matters[node], values[node] = False, values[left]
    routes, kept = _keep(routes, matters)
    return routes, values[kept], kept


def _keep(routes: Routes, stays_split: Flags) -> tuple[Routes, Flags]:
    """The tree with every other split undone and the nodes below removed, and which nodes stay."""
    column, left, goes_left = routes
    kept = np.zeros(len(column), bool)
    kept[0] = True
    for node in routes.splits:
        kept[left[node] : left[node] + 2] = kept[node] and stays_split[node]
    column = np.where(stays_split, column, np.int32(LEAF))[kept]
    renumbered = np.cumsum(kept, dtype=np.int32) - 1
    return Routes(column, renumbered[left[kept] * (column != LEAF)], goes_left[kept]), kept
