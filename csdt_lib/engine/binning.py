"""Columns to a row-major matrix of small integers, for training and for prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.threads import Workers, blocks
from csdt_lib.tables.columns import Floats, Integers

Bins = NDArray[np.uint8]

BIN_LIMIT = 256
MISSING_BIN = 0
OTHER_BIN = 1  # of a text column: the levels that no test may name, unseen ones included
FIRST_LEVEL_BIN = 2

_BLOCK_CELLS = 1 << 19
_TILE_ROWS = 256
_FEW_EDGES = 20


class Binner:
    """Bins columns by their edges. A column whose edges are None holds its bins already."""

    def __init__(self, edges: Sequence[Floats | None]) -> None:
        self._counts = np.array([-1 if cuts is None else len(cuts) for cuts in edges], np.int64)
        self._edges = np.full((len(edges), BIN_LIMIT), np.inf)
        for padded, cuts in zip(self._edges, edges, strict=True):
            if cuts is not None:
                padded[: len(cuts)] = cuts
        self.block_rows = max(4 * _TILE_ROWS, min(1 << 16, _BLOCK_CELLS // max(1, len(edges))))

    def bin_block(self, columns: Sequence[NDArray[Any]], rows: slice, out: Bins) -> Bins:
        # Casting a block at a time reads any dtype in place, through one compiled kernel.
        values = np.empty((len(columns), len(out)))
        for cast, column in zip(values, columns, strict=True):
            cast[:] = column[rows]
        _bin_values(values, self._edges, self._counts, out)
        return out

    def bin_all(self, columns: Sequence[NDArray[Any]], n_rows: int, workers: Workers) -> Bins:
        bins = np.empty((n_rows, len(columns)), np.uint8)
        workers.map(
            lambda rows: self.bin_block(columns, rows, bins[rows]), blocks(n_rows, self.block_rows)
        )
        return bins


@kernel
def _bin_values(values: Floats, edges: Floats, counts: Integers, out: Bins) -> None:
    """A value's bin is 1 + the number of edges below it. No branch depends on the data."""
    found = np.empty(_TILE_ROWS, np.uint64)
    for start in range(0, len(out), _TILE_ROWS):
        tile = out[start : start + _TILE_ROWS]
        size = len(tile)
        for column in range(len(values)):
            x, cuts, count = values[column][start : start + size], edges[column], counts[column]
            if count < 0:
                for i in range(size):
                    tile[i, column] = np.uint8(x[i])
                continue
            if count <= _FEW_EDGES:
                for i in range(size):
                    found[i] = 0
                for k in range(count):
                    cut = cuts[k]
                    for i in range(size):
                        found[i] += np.uint64(x[i] > cut)
            else:
                for i in range(size):
                    found[i] = (x[i] > cuts[127]) << 7
                for shift in (6, 4, 2):
                    wide, narrow = np.uint64(1 << shift), np.uint64(1 << (shift - 1))
                    for i in range(size):
                        at = found[i]
                        at += wide * np.uint64(x[i] > cuts[at + wide - np.uint64(1)])
                        found[i] = at + narrow * np.uint64(x[i] > cuts[at + narrow - np.uint64(1)])
                for i in range(size):
                    found[i] += np.uint64(x[i] > cuts[found[i]])
            for i in range(size):
                tile[i, column] = found[i] + np.uint64(x[i] == x[i])
