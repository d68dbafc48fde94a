"""Sending binned rows down trees: the one traversal, for growing, boosting and prediction."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, Bins
from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.engine.histograms import Rows
from csdt_lib.tables.columns import Floats

LEAF = -1
_TILE_ROWS = 4096


class Routes(NamedTuple):
    """A tree over bins. Children come after their parent, the right one just after the left."""

    column: NDArray[np.int32]  # LEAF at a leaf
    left: NDArray[np.int32]
    goes_left: Bins  # a flag for each node and bin

    @classmethod
    def leaf(cls) -> "Routes":
        return cls(
            np.array([LEAF], np.int32), np.zeros(1, np.int32), np.zeros((1, BIN_LIMIT), np.uint8)
        )

    @property
    def splits(self) -> list[int]:
        """The nodes that have children, parents first."""
        return list(np.flatnonzero(self.column != LEAF).tolist())


class Forest(NamedTuple):
    """Trees laid end to end, each node with a line of values to add from one output on."""

    routes: Routes
    values: Floats
    starts: NDArray[np.int64]
    outputs: NDArray[np.int64]

    @classmethod
    def of(
        cls, trees: Sequence[Routes], values: Sequence[Floats], outputs: Iterable[int]
    ) -> "Forest":
        """`outputs` has one entry for each tree."""
        sizes = [len(tree.column) for tree in trees]
        return cls(
            Routes(*(np.concatenate(field) for field in zip(*trees, strict=True))),
            np.concatenate([each.reshape(len(each), -1) for each in values], dtype=np.float64),
            np.cumsum([0, *sizes], dtype=np.int64),
            np.repeat(np.fromiter(outputs, np.int64), sizes),
        )

    @classmethod
    def of_one(cls, tree: Routes, values: Floats, output: int = 0) -> "Forest":
        size = len(values)
        return cls(
            tree,
            values.reshape(size, -1),
            np.array([0, size], np.int64),
            np.full(size, output, np.int64),
        )

    def sums(self, bins: Bins, n_outputs: int = 1) -> Floats:
        """For each output and row, the sum of the values of the row's leaves."""
        sums = np.zeros((n_outputs, len(bins)))
        add_values(self, bins, sums, 0)
        return sums


def leaves_of(tree: Routes, bins: Bins) -> NDArray[np.intp]:
    return np.asarray(
        Forest.of_one(tree, np.arange(float(len(tree.column)))).sums(bins)[0], np.intp
    )


def node_weights(tree: Routes, bins: Bins, weights: Floats | None) -> Floats:
    """The weight of the rows that pass through each node."""
    totals = np.bincount(leaves_of(tree, bins), weights, len(tree.column)).astype(np.float64)
    for node in reversed(tree.splits):
        totals[node] = totals[tree.left[node]] + totals[tree.left[node] + 1]
    return totals


@kernel
def largest_outputs(sums: Floats, count: int) -> NDArray[np.int64]:
    """For each row, its `count` largest outputs above 0, and then -1. It uses up `sums`."""
    picks = np.empty((sums.shape[1], count), np.int64)
    for row in range(len(picks)):
        for rank in range(count):
            best, largest = -1, 0.0
            for output in range(len(sums)):
                if sums[output, row] > largest:
                    best, largest = output, sums[output, row]
            picks[row, rank] = best
            if best >= 0:
                sums[best, row] = 0.0
    return picks


@inner
def partition(rows: Rows, spare: Rows, bins: Bins, column: Any, goes_left: Bins) -> int:
    """Move the rows that go left to the front, in order and without branches; count them."""
    n_left = n_right = np.uint64(0)
    for row in rows:
        is_left = np.uint64(goes_left[bins[row, column]])
        rows[n_left] = spare[n_right] = row
        n_left += is_left
        n_right += np.uint64(1) - is_left
    right = rows[n_left:]
    for k in range(len(right)):
        right[k] = spare[k]
    return np.int64(n_left)  # type: ignore[return-value]


@kernel
def add_values(forest: Forest, bins: Bins, sums: Floats, first_row: int) -> None:
    """Add each tree's leaf value for row i of `bins` to `sums[output, first_row + i]`."""
    rows, spare = np.empty(_TILE_ROWS, np.uint32), np.empty(_TILE_ROWS, np.uint32)
    waiting = np.empty((min(len(bins), _TILE_ROWS) + 2, 3), np.int64)
    for start in range(0, len(bins), _TILE_ROWS):
        tile = bins[start : start + _TILE_ROWS]
        for tree in range(len(forest.starts) - 1):
            for i in range(len(tile)):
                rows[i] = i
            _descend(forest, tree, tile, rows, spare, waiting, sums[:, first_row + start :])


@inner
def _descend(
    forest: Forest, tree: int, bins: Bins, rows: Rows, spare: Rows, waiting: Any, sums: Floats
) -> None:
    """Only nodes that rows reach are visited. Each waits with the start and stop of its rows."""
    routes, root, count = forest.routes, forest.starts[tree], 1
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = root, 0, len(bins)
    while count:
        count -= 1
        node, start, stop = waiting[count, 0], waiting[count, 1], waiting[count, 2]
        if routes.column[node] == LEAF:
            for entry in range(forest.values.shape[1]):
                value, out = forest.values[node, entry], sums[forest.outputs[node] + entry]
                if value != 0:
                    for row in rows[start:stop]:
                        out[row] += value
            continue
        column, left = np.uint32(routes.column[node]), root + routes.left[node]
        middle = start + partition(rows[start:stop], spare, bins, column, routes.goes_left[node])
        waiting[count, 0], waiting[count, 1], waiting[count, 2] = left, start, middle
        count += middle > start
        waiting[count, 0], waiting[count, 1], waiting[count, 2] = left + 1, middle, stop
        count += stop > middle
