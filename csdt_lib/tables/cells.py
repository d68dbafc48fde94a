"""One column of a CSV file as text, and where each cell came from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from csdt_lib.errors import InputError
from csdt_lib.tables.spellings import MISSING

Mask = NDArray[np.bool_]

_SAMPLE_ROWS = 1000
_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Cells:
    name: str
    text: pa.ChunkedArray  # null where the cell is empty
    lines: NDArray[np.int64]

    def trimmed(self) -> Self:
        """Without the spaces around each cell. A cell of spaces is empty."""
        text = pc.utf8_trim_whitespace(self.text)
        return self._emptied(text, pc.equal(text, ""))

    def without_missing(self) -> Self:
        """With "NA", "null" and the like made empty."""
        return self._emptied(self.text, self._among(MISSING))

    def sample(self) -> Self:
        """Cells from all along the column."""
        rows = np.arange(0, len(self.text), len(self.text) // _SAMPLE_ROWS + 1)
        # Taking from the chunks one by one spares Arrow a copy of the whole column.
        starts = np.cumsum([0, *map(len, self.text.chunks)])
        groups = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        taken = [
            chunk.take(group - start)
            for chunk, group, start in zip(self.text.chunks, groups, starts, strict=False)
        ]
        text = pa.chunked_array(taken, pa.string())
        return replace(self, text=pa.chunked_array([text.combine_chunks()]), lines=self.lines[rows])

    @property
    def filled(self) -> Mask:
        return as_mask(self.text.is_valid())

    def matching(self, pattern: str) -> Mask:
        """Which cells are, from end to end and in any letter case, what the pattern describes."""
        return as_mask(pc.match_substring_regex(self.text, f"(?i)^(?:{pattern})$"))

    def all_match(self, pattern: str) -> bool:
        return bool((self.matching(pattern) == self.filled).all())

    def all_among(self, words: frozenset[str]) -> bool:
        return bool((as_mask(self._among(words)) == self.filled).all())

    def distinct(self, where: Mask) -> int:
        return len(self.text.filter(where).unique())

    def quote(self, where: Mask) -> str:
        """The first of these cells and its line, for a message."""
        row = int(where.argmax())
        cell = self.text[row].as_py()
        shown = cell if len(cell) <= _LONGEST_QUOTE else cell[:_LONGEST_QUOTE] + "..."
        return f"{shown!r} on line {self.lines[row]}"

    def refusal(self, complaint: str) -> InputError:
        return InputError(f"Column {self.name!r} {complaint}")

    def _among(self, words: frozenset[str]) -> pa.ChunkedArray:
        return pc.is_in(pc.ascii_lower(self.text), pa.array(words))

    def _emptied(self, text: pa.ChunkedArray, where: pa.ChunkedArray) -> Self:
        return replace(self, text=pc.if_else(where, None, text) if pc.any(where).as_py() else text)


def as_mask(flags: pa.ChunkedArray) -> Mask:
    return np.asarray(flags.fill_null(False), dtype=bool)
