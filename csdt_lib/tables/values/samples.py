"""A first look at a column of text, to see whether Arrow can read it as it stands.

A cell outside the sample must be read as one inside it would be. These are all the spellings that
Arrow takes and the other modules here read otherwise:

- as a whole number, `007` and `0x1F`;
- as a float, `+nan` and `nan(1)`.
"""

from functools import cached_property
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.blocks import Block, has_nan
from csdt_lib.tables.cells import Cells, cast, is_among
from csdt_lib.tables.spellings import MISSING, Mark
from csdt_lib.tables.values.clues import Proofs
from csdt_lib.tables.values.dates import DATE, YEAR_LAST_START, proven_order
from csdt_lib.tables.values.inference import WHOLE, has_leading_zeros, is_code
from csdt_lib.tables.values.numerals import NUMBER, proven_mark
from csdt_lib.tables.values.outlines import Outlines

_ROWS = 1000
_UNGROUPED = r"-?\d*[.,]?\d*(?:e[+-]?\d+)?"
_TIMES = (pa.timestamp("us"), pa.timestamp("us", "UTC"))


class Sample:
    def __init__(self, name: str, cells: pa.ChunkedArray) -> None:
        self.name = name
        self._written = cells.cast(pa.large_string()).combine_chunks()
        self.outlines = Outlines.of(self._written)

    @classmethod
    def along(cls, name: str, column: pa.ChunkedArray) -> Self:
        """Cells from all along a column."""
        each = _ROWS // max(column.num_chunks, 1) + 1
        taken = [chunk[:: len(chunk) // each + 1] for chunk in column.chunks]
        return cls(name, pa.chunked_array(taken, column.type))

    def add_to(self, proofs: Proofs) -> None:
        """The decimal mark or the date order that these cells prove."""
        if not is_code(self.name) and (mark := proven_mark(self.outlines)):
            proofs.marks[self.name] = mark
        elif self.outlines.any_match(YEAR_LAST_START) and (order := proven_order(self._cells)):
            proofs.orders[self.name] = order

    def leaves_proof_open(self) -> bool:
        """Whether other cells of the column could prove a mark or an order."""
        return self.outlines.all_match(NUMBER) or self.outlines.all_match(DATE)

    def plain_type(self, mark: Mark | None) -> pa.DataType | None:
        """What Arrow may read the column as, given the decimal mark that it has proven."""
        if not self.outlines.texts:
            return None
        if self.outlines.all_match(WHOLE):
            return pa.int64()
        if mark:
            return pa.float64() if self.outlines.all_match(_UNGROUPED) else None
        kinds = _TIMES if self.outlines.all_match(r"\d{4}-.*") and not is_code(self.name) else ()
        return next((kind for kind in kinds if cast(self._cells.text, kind) is not None), None)

    @cached_property
    def _cells(self) -> Cells:
        sampled = Block.typed(pa.table({self.name: self._written}))
        return Cells.of(self.name, sampled.table[0], sampled).without_missing()


def plain_values(
    sample: Sample, text: pa.ChunkedArray, mark: Mark | None
) -> pa.ChunkedArray | None:
    """The whole column, if it goes on as its sample does."""
    if (kind := sample.plain_type(mark)) is None:
        return None
    if mark == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    if kind == pa.int64() and has_leading_zeros(sample.name, text):  # as 0x1F has
        return None
    text = pc.if_else(pc.binary_length(text).cast(pa.bool_()), text, None)  # the usual gap
    if (values := _values(text, kind)) is not None:
        return values
    return _values(pc.if_else(is_among(text, MISSING), None, text), kind)


def _values(text: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    """None if a cell is not of this kind, or is a word that only Arrow takes for a gap."""
    values = cast(text, kind)
    return None if values is None or has_nan(values) else values
