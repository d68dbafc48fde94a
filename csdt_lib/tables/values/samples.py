"""A first look at a column of text, to see whether Arrow can read it as it stands."""

from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.blocks import Block
from csdt_lib.tables.cells import Cells, cast, is_among
from csdt_lib.tables.spellings import MISSING, DateOrder, Mark
from csdt_lib.tables.values.dates import YEAR_LAST_START, proven_order
from csdt_lib.tables.values.inference import WHOLE, has_leading_zeros, is_code
from csdt_lib.tables.values.numerals import proven_mark
from csdt_lib.tables.values.outlines import Outlines

_ROWS = 1000
_UNGROUPED = r"-?\d*[.,]?\d*(?:e[+-]?\d+)?"
_TIMES = (pa.timestamp("us"), pa.timestamp("us", "UTC"))


class Sample:
    """Cells from all along a column."""

    def __init__(self, name: str, block: Block) -> None:
        column = block.table[name]
        each = _ROWS // max(column.num_chunks, 1) + 1
        taken = [chunk[:: len(chunk) // each + 1] for chunk in column.chunks]
        self.name = name
        self._written = pa.chunked_array(taken, column.type).combine_chunks()
        self.outlines = Outlines.of(self._written)

    def proven_mark(self) -> Mark | None:
        return None if is_code(self.name) else proven_mark(self.outlines)

    def proven_order(self) -> DateOrder | None:
        return proven_order(self._cells) if self.outlines.any_match(YEAR_LAST_START) else None

    def plain_type(self, mark: Mark | None) -> pa.DataType | None:
        """What Arrow may read the column as, given the decimal mark that it has proven."""
        if not self.outlines.texts:
            return None
        if self.outlines.all_match(WHOLE):
            return pa.int64()
        if mark:
            return pa.float64() if self.outlines.all_match(_UNGROUPED) else None
        kinds = _TIMES if self.outlines.all_match(r"\d{4}-.*") else ()
        return next((kind for kind in kinds if cast(self._cells.text, kind) is not None), None)

    def may_be_padded(self) -> bool:
        """Whether a later row may well have leading zeros, which Arrow would drop unseen."""
        if not self.outlines.all_match(WHOLE):
            return False
        digits = pa.array(self.outlines.texts, pa.string())
        lengths = set(map(len, self.outlines.texts))
        is_one_width = len(lengths) == 1 and max(lengths) > 2
        return is_code(self.name) or is_one_width or has_leading_zeros(self.name, digits)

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
    if kind == pa.int64() and has_leading_zeros(sample.name, text):
        return None
    if (values := cast(text, kind)) is not None:
        return values
    return cast(pc.if_else(is_among(text, MISSING), None, text), kind)
