"""Sending binned rows down trees, for boosting and for prediction.

A tile of rows sweeps through a small tree test by test, which compiles to vector code. In a large
tree most tests concern few of the rows, so there the rows are partitioned on their way down.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, Bins, Strided
from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.routing import LEAF, Routes, partition
from csdt_lib.tables.columns import Floats, Integers

_TILE_ROWS = 4096
_VISITS_WORTH_SWEEPS = 12_000  # rows times trees; fewer do not repay the laying out
_MAX_SWEEPS = 256  # in one tree. Its nodes must also be numbered in one byte


class _Trees(NamedTuple):
    routes: Routes  # whose columns are positions in `used`
    used: NDArray[np.int64]
    values: Floats
    starts: NDArray[np.int64]
    outputs: NDArray[np.int64]


class _Sweeps(NamedTuple):
    """A sweep moves the rows at one node by whether their bin is in one range, which may wrap."""

    starts: NDArray[np.int64]  # of each tree's sweeps; a tree that has none is partitioned
    column: NDArray[np.int32]
    lines: NDArray[np.uint8]  # the node, the range's first bin and span, and where to go: in, out


class _Tile(NamedTuple):
    bins: Bins  # a line for each column
    leaves: Rows
    at: NDArray[np.uint8]
    rows: Rows
    spare: Rows
    waiting: NDArray[np.int64]


class Forest:
    """Trees laid end to end, each node with a line of values to add from one output on."""

    def __init__(
        self,
        trees: Sequence[Routes],
        values: Sequence[Floats],
        outputs: Iterable[int | Integers] | None = None,  # for each tree, or its nodes
    ) -> None:
        column, left, goes_left = (np.concatenate(field) for field in zip(*trees, strict=True))
        starts = np.cumsum([0, *(len(tree.column) for tree in trees)], dtype=np.int64)
        by_node = np.zeros(len(column), np.int64)
        for start, stop, output in zip(starts, starts[1:], outputs or (), strict=False):
            by_node[start:stop] = output
        is_used = np.bincount(column + 1)[1:] > 0
        position = np.append(is_used.cumsum() - 1, LEAF).astype(np.int32)
        self._trees = _Trees(
            Routes(position[column], left, goes_left),
            np.flatnonzero(is_used),
            np.concatenate([each.reshape(len(each), -1) for each in values], dtype=np.float64),
            starts,
            by_node,
        )
        self._n_trees = len(trees)
        self._no_sweeps = _Sweeps(np.zeros_like(starts), left[:0], np.empty((0, 5), np.uint8))

    def sums(self, bins: Bins, n_outputs: int = 1) -> Floats:
        """For each output and row, the sum of the values of the row's leaves."""
        sums = np.zeros((n_outputs, len(bins)))
        self.add_to(sums, bins)
        return sums

    def add_to(self, sums: Floats, bins: Bins, first_row: int = 0) -> None:
        """Add each tree's leaf value for row i of `bins` to `sums[output, first_row + i]`."""
        size = min(len(bins), _TILE_ROWS) + 64  # off a power of two, for the cache
        numbers = np.empty((3, size), np.uint32)
        tile = _Tile(
            np.empty((len(self._trees.used), size), np.uint8),
            numbers[0],
            np.empty(size, np.uint8),
            numbers[1],
            numbers[2],
            np.empty((size, 3), np.int64),
        )
        is_worth_it = len(bins) > 64 and len(bins) * self._n_trees > _VISITS_WORTH_SWEEPS
        sweeps = self._sweeps if is_worth_it else self._no_sweeps
        _add_values(self._trees, sweeps, Strided.of(bins), tile, sums, first_row)

    @cached_property
    def _sweeps(self) -> _Sweeps:
        (column, left, goes_left), starts = self._trees.routes, self._trees.starts
        sizes = np.diff(starts)
        tree_of = np.repeat(np.arange(len(sizes)), sizes)
        splits = np.flatnonzero((column != LEAF) & (sizes[tree_of] <= 256))
        flags = goes_left[splits].view(bool)
        # Each run of bins that go left, read round the circle, is one sweep.
        split, first = np.divmod(np.flatnonzero(flags & ~np.roll(flags, 1, axis=1)), BIN_LIMIT)
        last = np.flatnonzero(flags & ~np.roll(flags, -1, axis=1)) % BIN_LIMIT
        runs = np.bincount(split, minlength=len(splits))
        wraps = np.flatnonzero((flags[:, 0] & flags[:, -1])[split])
        following = np.arange(1, len(split) + 1)
        is_final = np.diff(split, append=-1) != 0
        following[is_final] -= runs[runs > 0]
        last[wraps] = last[following[wraps]]
        cost = np.bincount(tree_of[splits], np.where(runs, runs, np.inf), len(sizes))
        node = splits[split]
        own = node - starts[tree_of[node]]
        lines = [own, first, last - first, left[node], np.where(is_final, left[node] + 1, own)]
        kept = cost[tree_of[node]] <= _MAX_SWEEPS
        return _Sweeps(
            node[kept].searchsorted(starts),
            column[node[kept]],
            np.column_stack(lines)[kept].astype(np.uint8),
        )


def numbered(tree: Routes) -> Forest:
    """Its one sum is the number of the row's leaf."""
    return Forest([tree], [np.arange(len(tree.column), dtype=float)])


def leaves_of(tree: Routes, bins: Bins) -> NDArray[np.intp]:
    return np.asarray(numbered(tree).sums(bins)[0], np.intp)


def node_weights(tree: Routes, bins: Bins, weights: Floats | None) -> Floats:
    """The weight of the rows that pass through each node."""
    totals = np.bincount(leaves_of(tree, bins), weights, len(tree.column)).astype(np.float64)
    for node in reversed(tree.splits):
        totals[node] = totals[tree.left[node]] + totals[tree.left[node] + 1]
    return totals


@kernel
def _add_values(
    trees: _Trees, sweeps: _Sweeps, bins: Strided, tile: _Tile, sums: Floats, first_row: int
) -> None:
    for start in range(0, bins.n_rows, _TILE_ROWS):
        size = min(_TILE_ROWS, bins.n_rows - start)
        for line, column in enumerate(trees.used):
            cells = bins.cells[start * bins.row_step + column * bins.column_step :]
            for i in range(size):
                tile.bins[line, i] = cells[np.uint64(i * bins.row_step)]
        leaves = tile.leaves[:size]
        for tree in range(len(trees.starts) - 1):
            root = trees.starts[tree]
            if sweeps.starts[tree] < sweeps.starts[tree + 1]:
                _sweep(sweeps, tree, tile.bins, tile.at, leaves)
            else:
                _descend(trees.routes, root, tile, leaves)
            values, outputs = trees.values[root:], trees.outputs[root:]
            for entry in range(values.shape[1]):
                out = sums[entry:, first_row + start :]
                for i in range(size):
                    out[np.uint64(outputs[leaves[i]]), i] += values[leaves[i], entry]


@inner
def _sweep(sweeps: _Sweeps, tree: int, bins: Bins, at: Bins, leaves: Rows) -> None:
    for i in range(len(leaves)):
        at[i] = 0
    for sweep in range(sweeps.starts[tree], sweeps.starts[tree + 1]):
        values, line = bins[sweeps.column[sweep]], sweeps.lines[sweep]
        node, first, span, inside, outside = line[0], line[1], line[2], line[3], line[4]
        for i in range(len(leaves)):
            moved, stays = inside if np.uint8(values[i] - first) <= span else outside, at[i]
            at[i] = moved if stays == node else stays
    for i in range(len(leaves)):
        leaves[i] = at[i]


@inner
def _descend(routes: Routes, root: int, tile: _Tile, leaves: Rows) -> None:
    """Only nodes that rows reach are visited. Each waits with the start and stop of its rows."""
    rows, waiting, count = tile.rows, tile.waiting, 1
    for i in range(len(leaves)):
        rows[i] = i
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, 0, len(leaves)
    while count:
        count -= 1
        node, start, stop = waiting[count, 0], waiting[count, 1], waiting[count, 2]
        column, left, here = routes.column[root + node], routes.left[root + node], rows[start:stop]
        if column == LEAF:
            for row in here:
                leaves[row] = node
            continue
        middle = start + partition(
            here, tile.spare, tile.bins[column], routes.goes_left[root + node]
        )
        waiting[count, 0], waiting[count, 1], waiting[count, 2] = left, start, middle
        count += middle > start
        waiting[count, 0], waiting[count, 1], waiting[count, 2] = left + 1, middle, stop
        count += stop > middle
