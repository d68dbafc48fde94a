"""One column as text. Each distinct cell is looked at once, however many rows hold it."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block, Lines, Mask, as_mask
from csdt_lib.tables.spellings import MISSING

ANY_CASE = re.ASCII | re.IGNORECASE

_FEW_CELLS = 300
_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Cells:
    name: str
    text: pa.Array  # the distinct cells, trimmed; null where one is empty
    of_row: NDArray[np.int32]
    lines: Lines
    place: str
    written: pa.ChunkedArray  # each row's cell, untouched
    distinct: pa.Array  # `text`, untouched

    @classmethod
    def of(cls, name: str, column: pa.ChunkedArray, block: Block) -> Self:
        written = column if column.type == pa.string() else column.cast(pa.large_string())
        coded = written.dictionary_encode("encode").combine_chunks()
        distinct = coded.dictionary.cast(pa.large_string())
        text, of_row = _tidied(distinct), np.asarray(coded.indices)
        cells = cls(name, text, of_row, block.lines, block.place, written, distinct)
        return cells.without(pc.equal(text, ""))

    def spread(self, values: pa.Array) -> pa.ChunkedArray:
        """Each row's value, given each distinct cell's."""
        if values.equals(self.distinct):
            return self.written
        return pa.chunked_array([values.take(self.of_row)])

    def without(self, where: pa.Array) -> Self:
        return replace(self, text=pc.if_else(where, None, self.text))

    def without_missing(self) -> Self:
        """With "NA", "null" and the like made empty."""
        return self.without(is_among(self.text, MISSING))

    @cached_property
    def filled(self) -> Mask:
        return as_mask(self.text.is_valid())

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.of_row, minlength=len(self.text))

    @cached_property
    def _listed(self) -> list[str | None]:
        return list(self.text.to_pylist())

    def rows(self, where: Mask) -> int:
        return int(self.counts[where].sum())

    def among(self, words: frozenset[str]) -> Mask:
        return as_mask(is_among(self.text, words))

    def matching(self, pattern: str) -> Mask:
        """Which cells are, from end to end and in any letter case, what the pattern describes.

        Arrow compiles the pattern on every call, which for a few cells takes longer than Python.
        """
        if len(self.text) <= _FEW_CELLS:
            fits = re.compile(pattern, ANY_CASE).fullmatch
            return np.array([bool(cell and fits(cell)) for cell in self._listed], bool)
        return as_mask(pc.match_substring_regex(self.text, f"(?i)^(?:{pattern})$"))

    def all_match(self, pattern: str) -> bool:
        return bool((self.matching(pattern) == self.filled).all())

    def quote(self, where: Mask) -> str:
        """The first of these cells and its line, for a message."""
        row = int(where[self.of_row].argmax())
        cell = self.text[int(self.of_row[row])].as_py()
        shown = cell if len(cell) <= _LONGEST_QUOTE else cell[:_LONGEST_QUOTE] + "..."
        return f"{shown!r} on {self.place} {self.lines[row]}"

    def refusal(self, complaint: str) -> InputError:
        return InputError(f"Column {self.name!r} {complaint}")


def is_among(text: pa.Array | pa.ChunkedArray, words: frozenset[str]) -> pa.Array | pa.ChunkedArray:
    return pc.is_in(pc.ascii_lower(text), pa.array(words, text.type))


def _tidied(text: pa.Array) -> pa.Array:
    """Without the spaces around each cell, and with accents and spaces spelt one way."""
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pa.array([cell and tidied(cell) for cell in text.to_pylist()], text.type)
    return pc.utf8_trim_whitespace(text)


def tidied(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).replace("\N{NO-BREAK SPACE}", " ").strip()


def cast(text: pa.Array | pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray | None:
    """The values, if Arrow can read every cell as it stands."""
    try:
        text[:8].cast(kind)  # a cast is slow to fail, so try a few cells first
        return text.cast(kind)
    except pa.ArrowInvalid:
        return None
