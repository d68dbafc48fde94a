"""What the earlier batches of a column held, in a few cells."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.blocks import Block
from csdt_lib.tables.cells import Cells
from csdt_lib.tables.values.outlines import outline_of_each


class Witnesses:
    """A cell of each outline, and each batch's least and greatest.

    Read together, they clash where the whole column would: $5 with €5, 12 with "yes", a time that
    has a zone with one that has none.
    """

    def __init__(self, name: str) -> None:
        self.batches = 0
        self._name = name
        self._seen: dict[str, tuple[int, str]] = {}  # a line and its cell, by what they stand for

    def note_outlines(self, cells: Cells) -> None:
        coded = outline_of_each(cells.distinct).dictionary_encode("encode")
        codes, rows = np.unique(np.asarray(coded.indices)[cells.of_row], return_index=True)
        for outline, row in zip(coded.dictionary.take(codes).to_pylist(), rows, strict=True):
            cell = cells.written[row].as_py() or ""
            self._seen.setdefault(f"like {outline}", (cells.lines[row], cell))

    def note_extremes(self, block: Block, values: pa.ChunkedArray) -> None:
        self.batches += 1
        for extreme in pc.min_max(values).values():
            row = pc.index(values, extreme).as_py()
            cell = block.table[self._name][row].as_py()
            self._seen.setdefault(cell, (block.lines[row], cell))

    def in_place_of(self, block: Block) -> Block:
        lines, cells = zip(*sorted(set(self._seen.values())), strict=True)
        table = pa.table({self._name: pa.array(cells, pa.string())})
        return replace(block, table=table, lines=np.array(lines))
