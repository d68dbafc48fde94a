"""Sending binned rows down trees, for boosting and for prediction.

A tile of rows sweeps through a small tree test by test, which compiles to vector code. In a large
tree most tests concern few of the rows, so there the rows are partitioned on their way down.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, Bins, Strided
from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.routing import LEAF, Routes, partition
from csdt_lib.tables.columns import Floats, Integers

_TILE_ROWS = 8192
_ROWS_WORTH_SWEEPS = 64
_MAX_SWEEPS = 256  # in one tree
_MAX_SWEPT_NODES = 256  # so that one byte numbers them
_EIGHT_FLAGS = np.uint64(0x0101010101010101)


class _Trees(NamedTuple):
    routes: Routes
    words: NDArray[np.uint64]  # the flags of `routes.goes_left`, eight at a time
    values: Floats
    starts: NDArray[np.int64]
    outputs: NDArray[np.int64]


class _Tile(NamedTuple):
    bins: Bins  # a line for each column
    is_copied: Bins  # of each column
    at: Bins  # each row's node, while it is swept
    leaves: Rows
    rows: Rows
    spare: Rows
    notes: NDArray[np.int64]  # the sweeps to make, or the nodes that wait


class Forest:
    """Trees laid end to end, each node with a value for one output, or a line with one for each."""

    def __init__(
        self,
        trees: Sequence[Routes],
        values: Sequence[Floats],
        outputs: Iterable[int | Integers] = (),  # for each tree, or for each of its nodes
    ) -> None:
        routes = Routes(*map(np.concatenate, zip(*trees, strict=True)))
        starts = [0, *accumulate(len(tree.column) for tree in trees)]
        by_node = np.zeros(starts[-1], np.int64)
        for start, stop, output in zip(starts, starts[1:], outputs, strict=False):
            by_node[start:stop] = output
        lines = np.concatenate(values, dtype=np.float64).reshape(starts[-1], -1)
        self._has_lines = lines.shape[1] > 1  # then a row's sums lie side by side
        words = routes.goes_left.view(np.uint64)
        self._trees = _Trees(
            routes, words, np.ascontiguousarray(lines), np.array(starts, np.int64), by_node
        )

    def sums(self, bins: Bins, n_outputs: int = 1) -> Floats:
        """For each output and row, the sum of the values of the row's leaves."""
        sums = np.zeros((n_outputs, len(bins)), order="F" if self._has_lines else "C")
        self.add_to(sums, bins)
        return sums

    def add_to(self, sums: Floats, bins: Bins, first_row: int = 0) -> None:
        """Add each tree's leaf value for row i of `bins` to `sums[output, first_row + i]`."""
        size = min(len(bins), _TILE_ROWS) + 64  # off a power of two, for the cache
        small, numbers = (
            np.empty((bins.shape[1] + 1, size), np.uint8),
            np.empty((3, size), np.uint32),
        )
        is_copied, notes = (
            np.empty(bins.shape[1], np.uint8),
            np.empty((max(size, _MAX_SWEEPS), 4), np.int64),
        )
        tile = _Tile(small, is_copied, small[-1], numbers[0], numbers[1], numbers[2], notes)
        _add_values(
            self._trees, Strided.of(bins), tile, sums.T if self._has_lines else sums, first_row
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
def _add_values(trees: _Trees, bins: Strided, tile: _Tile, sums: Floats, first_row: int) -> None:
    for start in range(0, bins.n_rows, _TILE_ROWS):
        size = min(_TILE_ROWS, bins.n_rows - start)
        _copy_columns(bins, start, size, trees.routes.column, tile.bins, tile.is_copied)
        leaves = tile.leaves[:size]
        for tree in range(len(trees.starts) - 1):
            root, count = trees.starts[tree], 0
            if size >= _ROWS_WORTH_SWEEPS and trees.starts[tree + 1] - root <= _MAX_SWEPT_NODES:
                count = _list_sweeps(
                    trees.routes, trees.words, root, trees.starts[tree + 1], tile.notes
                )
            if count:
                _sweep(trees.routes, root, tile.notes[:count], tile.bins, tile.at, leaves)
            else:
                _descend(trees.routes, root, tile, leaves)
            values, outputs = trees.values[root:], trees.outputs[root:]
            if values.shape[1] == 1:
                out = sums[:, first_row + start :]
                for i in range(size):
                    out[np.uint64(outputs[leaves[i]]), i] += values[leaves[i], 0]
                continue
            for i in range(size):
                line, total = values[leaves[i]], sums[first_row + start + i]
                for entry in range(len(line)):
                    total[entry] += line[entry]


@inner
def _copy_columns(
    bins: Strided, start: int, size: int, tested: Integers, lines: Bins, is_copied: Bins
) -> None:
    """With few rows, looking through the nodes would take longer than copying every column."""
    is_few = size < _ROWS_WORTH_SWEEPS
    for column in range(len(is_copied)):
        is_copied[column] = is_few
    for node in range(0 if is_few else len(tested)):
        if tested[node] != LEAF:
            is_copied[tested[node]] = True
    for column in range(len(is_copied)):
        cells = bins.cells[start * bins.row_step + column * bins.column_step :]
        for i in range(size if is_copied[column] else 0):
            lines[column, i] = cells[np.uint64(i * bins.row_step)]


@inner
def _list_sweeps(routes: Routes, words: Any, root: int, stop: int, sweeps: Integers) -> int:
    """One for each run of bins that go left: its node, first and last bin, and where the other
    rows go. Returns how many there are, or 0 if the tree is not to be swept."""
    count = 0
    for node in range(root, stop):
        if routes.column[node] == LEAF:
            continue
        before, position, is_in_a_run = count, 0, False
        while position < BIN_LIMIT:
            if words[node, position // 8] == (_EIGHT_FLAGS if is_in_a_run else np.uint64(0)):
                position = (position | 7) + 1
                continue
            if routes.goes_left[node, position] and not is_in_a_run:
                if count == _MAX_SWEEPS:
                    return 0
                sweeps[count, 0] = sweeps[count, 3] = node - root
                sweeps[count, 1], sweeps[count, 2] = position, BIN_LIMIT - 1
                count, is_in_a_run = count + 1, True
            elif is_in_a_run and not routes.goes_left[node, position]:
                sweeps[count - 1, 2], is_in_a_run = position - 1, False
            position += 1
        if count == before:
            return 0
        sweeps[count - 1, 3] = routes.left[node] + 1
    return count


@inner
def _sweep(routes: Routes, root: int, sweeps: Integers, bins: Bins, at: Bins, leaves: Rows) -> None:
    for i in range(len(leaves)):
        at[i] = 0
    for k in range(len(sweeps)):
        node, first, span = (
            np.uint8(sweeps[k, 0]),
            np.uint8(sweeps[k, 1]),
            np.uint8(sweeps[k, 2] - sweeps[k, 1]),
        )
        inside, outside = np.uint8(routes.left[root + node]), np.uint8(sweeps[k, 3])
        values = bins[routes.column[root + node]]
        for i in range(len(leaves)):
            moved, stays = inside if np.uint8(values[i] - first) <= span else outside, at[i]
            at[i] = moved if stays == node else stays
    for i in range(len(leaves)):
        leaves[i] = at[i]


@inner
def _descend(routes: Routes, root: int, tile: _Tile, leaves: Rows) -> None:
    """Only nodes that rows reach are visited. Each waits with the start and stop of its rows."""
    rows, waiting, count = tile.rows, tile.notes, 1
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
