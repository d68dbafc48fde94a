"""Many rows through a small tree, test by test. With no branches, it compiles to vector code."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, Bins
from csdt_lib.engine.compiling import inner
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.routing import LEAF, Routes

_MAX_SWEEPS = 256  # beyond it, partitioning the rows is quicker
_MAX_NODES = 256  # so that one byte numbers them
_EIGHT_FLAGS = np.uint64(0x0101010101010101)


class Sweeps(NamedTuple):
    """A sweep sends left the rows at `node` whose bin is from `first` to `last`."""

    node: Bins
    first: Bins
    last: Bins
    otherwise: Bins  # the right child after a node's last sweep; until then, the node itself

    @classmethod
    def with_room(cls) -> "Sweeps":
        return cls(*np.empty((4, _MAX_SWEEPS), np.uint8))


@inner
def list_sweeps(
    routes: Routes, words: NDArray[np.uint64], root: int, stop: int, sweeps: Sweeps
) -> int:
    """One for each run of bins that go left. Returns their number, or 0 if the tree is unsuited.

    `words` holds the flags of `routes.goes_left`, eight at a time.
    """
    count = 0
    for node in range(root, stop if stop - root <= _MAX_NODES else root):
        if routes.column[node] == LEAF:
            continue
        before, position, is_in_a_run = count, 0, False
        while position < BIN_LIMIT:
            if words[node, np.uint64(position >> 3)] == (
                _EIGHT_FLAGS if is_in_a_run else np.uint64(0)
            ):
                position = (position | 7) + 1
                continue
            if routes.goes_left[node, position] and not is_in_a_run:
                if count == _MAX_SWEEPS:
                    return 0
                sweeps.node[count] = sweeps.otherwise[count] = node - root
                sweeps.first[count], sweeps.last[count] = position, BIN_LIMIT - 1
                count, is_in_a_run = count + 1, True
            elif is_in_a_run and not routes.goes_left[node, position]:
                sweeps.last[count - 1], is_in_a_run = position - 1, False
            position += 1
        if count == before:
            return 0
        sweeps.otherwise[count - 1] = routes.left[node] + 1
    return count


@inner
def sweep(
    routes: Routes, root: int, sweeps: Sweeps, count: int, bins: Bins, at: Bins, leaves: Rows
) -> None:
    """`bins` has a line for each column, and `at` is room for each row's node."""
    for i in range(len(leaves)):
        at[i] = 0
    for k in range(count):
        node, first, otherwise = sweeps.node[k], sweeps.first[k], sweeps.otherwise[k]
        span, left = np.uint8(sweeps.last[k] - first), np.uint8(routes.left[root + node])
        values = bins[routes.column[root + node]]
        for i in range(len(leaves)):
            moved, stays = left if np.uint8(values[i] - first) <= span else otherwise, at[i]
            at[i] = moved if stays == node else stays
    for i in range(len(leaves)):
        leaves[i] = at[i]
