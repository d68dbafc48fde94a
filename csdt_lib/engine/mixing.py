"""Prediction in which a row with a missing value goes down every branch, as in C4.5."""

import numpy as np

from csdt_lib.engine.binning import MISSING_BIN, Bins
from csdt_lib.engine.compiling import allocating_kernel
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.tables.columns import Floats, Integers


def mixed(tree: Routes, shares: Floats, values: Floats, bins: Bins) -> tuple[Floats, Integers]:
    """Each row's mean of its leaves' values, and the last node that it reaches whole.

    `shares` holds the part of such a row that each node takes from its parent.
    """
    means, stops = np.zeros((len(bins), values.shape[1])), np.empty(len(bins), np.int64)
    _mix(tree, shares, values, np.asfortranarray(bins).T, means, stops)
    return means, stops


@allocating_kernel
def _mix(
    tree: Routes, shares: Floats, values: Floats, bins: Bins, means: Floats, stops: Integers
) -> None:
    waiting, parts = np.empty(len(shares), np.int64), np.empty(len(shares))
    for row in range(len(stops)):
        waiting[0], parts[0], count, stops[row] = 0, 1.0, 1, -1
        while count:
            count -= 1
            node, part = waiting[count], parts[count]
            while tree.column[node] != LEAF and bins[tree.column[node], row] != MISSING_BIN:
                node = tree.left[node] + 1 - tree.goes_left[node, bins[tree.column[node], row]]
            if stops[row] < 0:
                stops[row] = node
            if tree.column[node] == LEAF:
                for entry in range(values.shape[1]):
                    means[row, entry] += part * values[node, entry]
                continue
            for child in (tree.left[node] + 1, tree.left[node] + 0):
                waiting[count], parts[count] = child, part * shares[child]
                count += 1
