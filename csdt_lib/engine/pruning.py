"""Which splits to keep, and how far to trust the ones that stay."""

import numpy as np

from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.tables.columns import Floats


def prune(routes: Routes, gains: Floats) -> Routes:
    """Keep the subtrees whose gains add up to more than nothing."""
    column, worth = routes.column.copy(), np.zeros(len(gains))
    for node in reversed(routes.splits):
        left = routes.left[node]
        worth[node] = max(0.0, gains[node] + worth[left] + worth[left + 1])
        if worth[node] == 0:
            column[node] = LEAF
    return routes._replace(column=column)


def shrunk_shares(routes: Routes, counts: Floats, prior_rows: float) -> Floats:
    """Each node's class shares, drawn towards its parent's by `prior_rows` rows."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    for node in routes.splits:
        children = slice(routes.left[node], routes.left[node] + 2)
        pulled = counts[children] + prior_rows * shares[node]
        shares[children] = pulled / pulled.sum(axis=1, keepdims=True)
    return shares
