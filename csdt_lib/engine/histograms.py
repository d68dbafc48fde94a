"""Sums of the rows' statistics in every bin of every column.

Statistic 0 is the row's weight. The others are weighted responses: the share of each class
after the first, or a gradient.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.compiling import inner
from csdt_lib.tables.columns import Floats

Rows = NDArray[np.uint32]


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


@inner
def add_rows(
    histogram: Floats, bins: Bins, offsets: Rows, columns: Rows, stats: Floats, rows: Rows
) -> None:
    """Column j's bins start at `histogram[offsets[j]]`."""
    if stats.shape[1] == 2:
        for row in rows:
            weight, response = stats[row, 0], stats[row, 1]
            for column in columns:
                _add_pair(histogram, offsets[column] + bins[row, column], weight, response)
        return
    for row in rows:
        for stat in range(stats.shape[1]):
            value = stats[row, stat]
            if value != 0:
                for column in columns:
                    histogram[offsets[column] + bins[row, column], stat] += value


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
