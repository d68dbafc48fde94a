"""Columns to a matrix of small integers, for training and for prediction."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.engine.threads import Workers, blocks
from csdt_lib.tables.columns import Floats, Recoded

Bins = NDArray[np.uint8]
Source = NDArray[Any] | Recoded

BIN_LIMIT = 256
MISSING_BIN = 0
OTHER_BIN = 1  # of a text column: the levels that no test may name, unseen ones included
FIRST_LEVEL_BIN = 2

_BLOCK_CELLS = 1 << 20
_TILE_ROWS = 512
_FEW_EDGES = 8
_HALF_GUIDE = 1024


class Strided(NamedTuple):
    """A matrix in either order, as one type, so that a kernel is compiled once for both."""

    cells: Bins
    n_rows: int
    row_step: int
    column_step: int

    @classmethod
    def of(cls, bins: Bins) -> "Strided":
        if bins.flags.c_contiguous:
            return cls(bins.ravel(), len(bins), bins.shape[1], 1)
        return cls(bins.ravel("F"), len(bins), 1, len(bins))


class _Guides(NamedTuple):
    """For each column, a coarse scale that says where among the edges to start looking."""

    edges: Floats  # the one above each bin, then infinities
    counts: NDArray[np.int64]
    centres: Floats
    spreads: Floats
    lowest: Bins  # the lowest bin on each step of the scale
    leaps: NDArray[np.int64]  # the first of a binary search that covers the fullest step


class Binner:
    """Bins columns by their edges. A column whose edges are None holds its bins already."""

    def __init__(self, edges: Sequence[Floats | None]) -> None:
        self._given = [column for column, cuts in enumerate(edges) if cuts is None]
        self._cut = np.array([k for k, cuts in enumerate(edges) if cuts is not None], np.int64)
        own = [cuts for cuts in edges if cuts is not None]
        size = len(own)
        self._guides = _Guides(
            np.full((size, 2 * BIN_LIMIT), np.inf),
            np.array([len(cuts) for cuts in own], np.int64),
            np.zeros(size),
            np.zeros(size),
            np.zeros((size, 2 * _HALF_GUIDE + 3), np.uint8),
            np.ones(size, np.int64),
        )
        for padded, cuts in zip(self._guides.edges, own, strict=True):
            padded[1 : len(cuts) + 1] = cuts
        _lay_guides(self._guides)
        self.block_rows = max(8 * _TILE_ROWS, min(1 << 15, _BLOCK_CELLS // max(1, len(edges))))

    def bin_block(self, columns: Sequence[Source], rows: slice, out: Bins) -> Bins:
        """Floats are read in place. The rest are cast a block at a time. `out` is contiguous."""
        for column in self._given:
            out[:, column] = columns[column][rows]
        values = [np.ascontiguousarray(columns[k][rows], np.float64) for k in self._cut.tolist()]
        # The list keeps the arrays alive. Their addresses spare numba a type for every length.
        addresses = np.array([each.ctypes.data for each in values], np.uint64)
        found = np.empty(_TILE_ROWS, np.uint32)
        _bin_values(addresses, self._guides, self._cut, found, Strided.of(out))
        return out

    def bin_all(self, columns: Sequence[Source], n_rows: int, workers: Workers) -> Bins:
        bins = np.empty((n_rows, len(columns)), np.uint8)
        workers.map(
            lambda rows: self.bin_block(columns, rows, bins[rows]), blocks(n_rows, self.block_rows)
        )
        return bins


@inner
def _step_of(x: float, centre: float, spread: float) -> Any:
    """Each operation is monotone, so a larger value never has a lower step. NaN has step 0."""
    reach = _HALF_GUIDE - _HALF_GUIDE * (spread / (abs(x - centre) + spread))
    step = 1 + _HALF_GUIDE + (reach if x > centre else -reach)
    return np.int32(step if step > 0 else 0.0)


@kernel
def _lay_guides(guides: _Guides) -> None:
    for line in range(len(guides.counts)):
        count, edges, lowest = guides.counts[line], guides.edges[line, 1:], guides.lowest[line]
        centre, spread = edges[count // 2], edges[3 * count // 4] - edges[count // 4]
        spread = spread if 0 < spread < np.inf else 1.0
        guides.centres[line], guides.spreads[line], lowest[1] = centre, spread, 1
        for k in range(count):
            lowest[_step_of(edges[k], centre, spread) + 1] += 1
        running = crowd = 0
        for step in range(len(lowest)):
            crowd = lowest[step] if lowest[step] > crowd else crowd
            running += lowest[step]
            lowest[step] = running
        while 2 * guides.leaps[line] <= crowd:
            guides.leaps[line] *= 2


@kernel
def _bin_values(addresses: Any, guides: _Guides, columns: Any, found: Any, out: Strided) -> None:
    """A value's bin is 1 + the number of edges below it. No branch depends on the data."""
    for start in range(0, out.n_rows, _TILE_ROWS):
        size = min(_TILE_ROWS, out.n_rows - start)
        for line in range(len(columns)):
            x, edges = _floats_at(addresses[line], start), guides.edges[line]
            cells = out.cells[start * out.row_step + columns[line] * out.column_step :]
            if guides.counts[line] <= _FEW_EDGES:
                for i in range(size):
                    found[i] = x[i] == x[i]
                for k in range(guides.counts[line]):
                    cut = edges[k + 1]
                    for i in range(size):
                        found[i] += x[i] > cut
                for i in range(size):
                    cells[np.uint64(i * out.row_step)] = found[i]
                continue
            centre, spread = guides.centres[line], guides.spreads[line]
            for i in range(size):
                found[i] = _step_of(x[i], centre, spread)
            lowest, leap = guides.lowest[line], guides.leaps[line]
            for i in range(size):
                found[i] = lowest[found[i]]
            while leap > 2:
                ahead = edges[leap - 1 :]
                for i in range(size):
                    found[i] += leap * (x[i] > ahead[found[i]])
                leap //= 2
            for i in range(size):
                at = found[i] + np.uint64(2 * (x[i] > edges[found[i] + np.uint64(1)]))
                cells[np.uint64(i * out.row_step)] = at + np.uint64(x[i] > edges[at])


@intrinsic  # type: ignore[untyped-decorator]
def _floats_at(_: Any, address: Any, skipped: Any) -> Any:
    pointer = numba.types.CPointer(numba.float64)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.inttoptr(arguments[0], context.get_value_type(pointer))
        return builder.gep(first, [arguments[1]])

    return pointer(numba.uint64, numba.int64), emit
