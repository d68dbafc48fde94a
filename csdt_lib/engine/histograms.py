"""Sums of the rows' statistics in every bin of every column.

Statistic 0 is the row's weight. The others are weighted responses: the share of each class
after the first, or a gradient.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.tables.columns import Floats

Rows = NDArray[np.uint32]


class Stats(NamedTuple):
    """One line of `table` for each row or, to save memory, for each kind of row."""

    table: Floats
    kinds: NDArray[np.uint8] = np.empty(0, np.uint8)


@intrinsic  # type: ignore[untyped-decorator]
def _add_pair(_: Any, histogram: Any, slot: Any, first: Any, second: Any) -> Any:
    """`histogram[slot, :2] += (first, second)` as one vector addition, which numba won't emit."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, index, *addends = arguments
        pair = ir.VectorType(ir.DoubleType(), 2)
        data = context.make_array(signature.args[0])(context, builder, array).data
        cell = builder.gep(builder.bitcast(data, pair.as_pointer()), [index])
        addend = ir.Constant(pair, ir.Undefined)
        for lane, value in enumerate(addends):
            addend = builder.insert_element(addend, value, ir.IntType(32)(lane))
        builder.store(builder.fadd(builder.load(cell, align=8), addend), cell, align=8)

    return numba.void(histogram, numba.uint64, numba.float64, numba.float64), emit


@kernel
def add_rows(
    histogram: Floats, bins: Bins, offsets: Rows, columns: Rows, stats: Stats, rows: Rows
) -> None:
    """Column j's bins start at `histogram[offsets[j]]`."""
    table = stats.table
    n_batched = len(rows) - len(rows) % 8 if table.shape[1] == 2 else 0
    for start in range(0, n_batched, 8):  # eight rows share the look-up of each column's place
        batch = (
            _row(bins, stats, rows[start]),
            _row(bins, stats, rows[start + 1]),
            _row(bins, stats, rows[start + 2]),
            _row(bins, stats, rows[start + 3]),
            _row(bins, stats, rows[start + 4]),
            _row(bins, stats, rows[start + 5]),
            _row(bins, stats, rows[start + 6]),
            _row(bins, stats, rows[start + 7]),
        )
        for column in columns:
            offset = offsets[column]
            for k in range(8):
                cells, weight, response, _ = batch[k]
                _add_pair(histogram, offset + cells[column], weight, response)
    for row in rows[n_batched:]:
        cells, weight, _, line = _row(bins, stats, row)
        # The weight rides along with the first response, as a row of one class has only one.
        for stat in range(1, table.shape[1]):
            value = table[line, stat]
            if value != 0 or (weight != 0 and stat == table.shape[1] - 1):
                for column in columns:
                    slot = offsets[column] + cells[column]
                    histogram[slot, 0] += weight
                    histogram[slot, np.uint64(stat)] += value
                weight = 0.0


@inner
def _row(bins: Bins, stats: Stats, row: Any) -> tuple[Bins, float, float, Any]:
    """Its bins, its first two statistics, and the line of the table that holds them all."""
    line = np.uint32(stats.kinds[row]) if len(stats.kinds) else row
    return bins[row], stats.table[line, 0], stats.table[line, 1], line


@inner
def add_up(sums: Floats, total: Floats) -> None:
    """The bins of any one column hold every row."""
    for stat in range(len(total)):
        running = 0.0
        for position in range(len(sums)):
            running += sums[position, stat]
        total[stat] = running


@inner
def clear(histogram: Floats) -> None:
    cells = histogram.flat
    for cell in range(histogram.size):
        cells[cell] = 0.0


@inner
def subtract(histogram: Floats, part: Floats) -> None:
    cells, removed = histogram.flat, part.flat
    for cell in range(histogram.size):
        cells[cell] -= removed[cell]


@inner
def is_pure(total: Floats) -> bool:
    """Whether one class holds all of the weight."""
    first, largest = total[0], 0.0
    for stat in range(1, len(total)):
        first -= total[stat]
        largest = max(largest, total[stat])
    return max(first, largest) >= total[0] * (1 - 1e-12)  # type: ignore[no-any-return]
