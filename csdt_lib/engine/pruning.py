"""Which splits to keep."""

import numpy as np

from csdt_lib.engine.growing import GrownTree
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.tables.columns import Flags


def prune(tree: GrownTree, price: float) -> GrownTree:
    """Keep the subtrees that gain more than `price` for each of their splits."""
    routes, worth = tree.routes, np.zeros(len(tree.gains))
    for node in reversed(routes.splits):
        left = routes.left[node]
        worth[node] = max(0.0, tree.gains[node] - price + worth[left] + worth[left + 1])
    return cut_back(tree, worth > 0)


def cut_back(tree: GrownTree, stays_split: Flags) -> GrownTree:
    """The tree with every other split undone, and the nodes below those removed."""
    column, left, goes_left = tree.routes
    kept = np.zeros(len(column), bool)
    kept[0] = True
    for node in tree.routes.splits:
        kept[left[node] : left[node] + 2] = kept[node] and stays_split[node]
    column = np.where(stays_split, column, np.int32(LEAF))
    renumbered = np.cumsum(kept, dtype=np.int32) - 1
    routes = Routes(column[kept], renumbered[left[kept]], goes_left[kept])
    return GrownTree(routes, tree.totals[kept], tree.gains[kept])
