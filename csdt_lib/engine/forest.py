"""Sending binned rows down trees, for boosting and for prediction.

A tile of rows sweeps through a small tree. In a large one most tests concern few of the rows, so
there the rows are partitioned on their way down. One row alone walks down all trees at once.
"""

from collections.abc import Sequence
from copy import copy
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import Bins, Strided
from csdt_lib.engine.compiling import inlined, inner, kernel
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.routing import LEAF, Routes, partition
from csdt_lib.engine.sweeping import Sweeps, list_sweeps, sweep
from csdt_lib.tables.columns import Floats, Integers

_TILE_ROWS = 8192
_ROWS_WORTH_SWEEPS = 64
Outputs = Sequence[int] | Integers | None  # the sum that each tree adds to, or each node


class _Trees(NamedTuple):
    routes: Routes
    words: NDArray[np.uint64]  # the flags of `routes.goes_left`, eight at a time
    starts: NDArray[np.int64]
    values: Floats
    outputs: NDArray[np.int64]


class _Tile(NamedTuple):
    """Room for the rows in hand."""

    bins: Bins  # a line for each column
    is_tested: Bins  # of each column
    leaves: Rows
    sweeps: Sweeps
    at: Bins
    rows: Rows
    spare: Rows
    waiting: NDArray[np.int64]

    @classmethod
    def with_room(cls, n_rows: int, n_columns: int) -> "_Tile":
        size = min(n_rows, _TILE_ROWS) + 64  # off a power of two, for the cache
        return cls(
            bins=np.empty((n_columns, size), np.uint8),
            is_tested=np.empty(n_columns, np.uint8),
            leaves=np.empty(size, np.uint32),
            sweeps=Sweeps.with_room(),
            at=np.empty(size, np.uint8),
            rows=np.empty(size, np.uint32),
            spare=np.empty(size, np.uint32),
            waiting=np.empty((size, 3), np.int64),
        )


class Forest:
    """Trees laid end to end, each node with a value for one output, or a line with one for each."""

    def __init__(
        self, trees: Sequence[Routes], values: Sequence[Floats], outputs: Outputs = None
    ) -> None:
        routes = Routes(*map(np.concatenate, zip(*trees, strict=True)))
        starts = [0, *accumulate(len(tree.column) for tree in trees)]
        words = routes.goes_left.view(np.uint64)
        # With a bit for each flag, the way of one row through many trees stays in the cache.
        self._packed = cache(partial(np.packbits, routes.goes_left, axis=1, bitorder="little"))
        leaves = _valued(values, outputs)
        self._trees = _Trees(routes, words, np.array(starts, np.int64), *leaves)

    def revalued(self, values: Sequence[Floats], outputs: Outputs = None) -> "Forest":
        """The same trees, which take no more memory."""
        other, (lines, places) = copy(self), _valued(values, outputs)
        other._trees = self._trees._replace(values=lines, outputs=places)
        return other

    @property
    def _has_lines(self) -> bool:
        """Then a row's sums lie side by side."""
        return bool(self._trees.values.shape[1] > 1)

    def sums(self, bins: Bins, n_outputs: int = 1) -> Floats:
        """For each output and row, the sum of the values of the row's leaves."""
        sums = np.zeros((n_outputs, len(bins)), order="F" if self._has_lines else "C")
        self.add_to(sums, bins)
        return sums

    def add_to(self, sums: Floats, bins: Bins, first_row: int = 0) -> None:
        """Add each tree's leaf value for row i of `bins` to `sums[output, first_row + i]`."""
        trees, by_line = self._trees, sums.T if self._has_lines else sums
        if len(bins) == 1:
            room = np.empty((2, len(trees.starts) - 1), np.uint32)
            _add_one_row(trees, self._packed(), bins.ravel(), room, by_line, first_row)
        else:
            _add_values(trees, Strided.of(bins), _Tile.with_room(*bins.shape), by_line, first_row)


def _valued(values: Sequence[Floats], outputs: Outputs) -> tuple[Floats, NDArray[np.int64]]:
    lines = np.concatenate(values, dtype=np.float64)
    places = np.zeros(len(values), np.int64) if outputs is None else np.array(outputs, np.int64)
    return np.ascontiguousarray(lines.reshape(len(lines), -1)), places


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
def _add_values(trees: _Trees, bins: Strided, tile: _Tile, sums: Floats, first_row: int) -> None:
    for start in range(0, bins.n_rows, _TILE_ROWS):
        size = min(_TILE_ROWS, bins.n_rows - start)
        _copy_columns(bins, start, size, trees.routes.column, tile.bins, tile.is_tested)
        leaves = tile.leaves[:size]
        for tree in range(len(trees.starts) - 1):
            root, stop, count = trees.starts[tree], trees.starts[tree + 1], 0
            if size >= _ROWS_WORTH_SWEEPS:
                count = list_sweeps(trees.routes, trees.words, root, stop, tile.sweeps)
            if count:
                sweep(trees.routes, root, tile.sweeps, count, tile.bins, tile.at, leaves)
            else:
                _descend(trees.routes, root, tile, leaves)
            _add_leaves(trees, tree, leaves, sums, first_row + start)


@kernel
def _add_one_row(
    trees: _Trees, packed: Bins, row: Bins, room: Rows, sums: Floats, position: int
) -> None:
    """It takes a step in every tree in turn, so that no step waits for the one before."""
    column, left, _ = trees.routes
    at, walking, n_trees = room[0], room[1], room.shape[1]
    for tree in range(n_trees):
        at[tree], walking[tree] = 0, tree
    count = n_trees
    while count:
        earlier, count = walking[:count], 0
        for tree in earlier:
            walking[np.uint64(count)] = tree
            count += column[np.uint64(trees.starts[tree] + at[tree])] != LEAF
        for tree in walking[:count]:
            node = np.uint64(trees.starts[tree] + at[tree])
            value = row[np.uint32(column[node])]
            at[tree] = left[node] + 1 - (packed[node, np.uint8(value >> 3)] >> (value & 7) & 1)
    for tree in range(n_trees):
        _add_leaves(trees, tree, at[tree : tree + 1], sums, position)


@inlined
def _add_leaves(trees: _Trees, tree: int, leaves: Rows, sums: Floats, first_row: int) -> None:
    values = trees.values[trees.starts[tree] :]
    if values.shape[1] > 1:
        for i in range(len(leaves)):
            line, total = values[leaves[i]], sums[first_row + i]
            for entry in range(len(line)):
                total[entry] += line[entry]
    elif len(trees.outputs) == len(trees.values):  # an output for each node
        outputs, out = trees.outputs[trees.starts[tree] :], sums[:, first_row:]
        for i in range(len(leaves)):
            out[np.uint64(outputs[leaves[i]]), i] += values[leaves[i], 0]
    else:
        cells, line = values.flat, sums[trees.outputs[tree], first_row:]
        for i in range(len(leaves)):
            line[i] += cells[leaves[i]]


@inner
def _copy_columns(
    bins: Strided, start: int, size: int, tested: Integers, lines: Bins, is_tested: Bins
) -> None:
    """With few rows, looking through the nodes would take longer than copying every column."""
    is_few = size < _ROWS_WORTH_SWEEPS
    for column in range(len(is_tested)):
        is_tested[column] = is_few
    for node in range(0 if is_few else len(tested)):
        if tested[node] != LEAF:
            is_tested[tested[node]] = True
    for column in range(len(is_tested)):
        cells = bins.cells[start * bins.row_step + column * bins.column_step :]
        for i in range(size if is_tested[column] else 0):
            lines[column, i] = cells[np.uint64(i * bins.row_step)]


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
        here = rows[start:stop]
        while len(here) == 1 and routes.column[root + node] != LEAF:  # a lone row just walks
            at = np.uint64(root + node)
            value = tile.bins[np.uint32(routes.column[at]), here[0]]
            node = routes.left[at] + 1 - routes.goes_left[at, value]
        column, left = routes.column[root + node], routes.left[root + node]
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
