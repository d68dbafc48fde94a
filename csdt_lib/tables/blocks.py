"""Rows as a format's reader hands them over."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

BLOCK_ROWS = 100_000
_ROWS_WORTH_THREADS = 10_000

Result = TypeVar("Result")
Lines = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Block:
    table: pa.Table
    lines: Lines  # where each row starts in the file, from 1
    # None if the format stores types. Otherwise text may spell anything; "" is for a sheet.
    separator: str | None = None

    @classmethod
    def typed(cls, table: pa.Table, rows_before: int = 0) -> Self:
        return cls(table, np.arange(len(table)) + rows_before + 1)

    @classmethod
    def of_rows(cls, rows: Mapping[int, Sequence[str]], names: list[str], separator: str) -> Self:
        """From whole rows of text, by their lines."""
        columns = list(zip(*rows.values(), strict=True)) or [() for _ in names]
        table = pa.table([pa.array(column, pa.string()) for column in columns], names)
        return cls(table, np.fromiter(rows, np.int64), separator)

    @property
    def place(self) -> str:
        return "line" if self.separator else "row"

    def without(self, rows: Mask) -> Self:
        if not rows.any():
            return self
        return replace(self, table=self.table.filter(~rows), lines=self.lines[~rows])


def joined(blocks: Iterable[Block]) -> Block:
    blocks = list(blocks)
    table = pa.concat_tables([block.table for block in blocks], promote_options="default")
    return Block(table, np.concatenate([block.lines for block in blocks]), blocks[0].separator)


def each_column(function: Callable[[str], Result], names: list[str], rows: int) -> list[Result]:
    """On threads, unless the columns are so short that they would only queue for Python's lock."""
    if rows < _ROWS_WORTH_THREADS:
        return [function(name) for name in names]
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return list(threads.map(function, names))


def has_nan(column: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(column.type) and bool(pc.any(pc.is_nan(column)).as_py())


def as_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    return np.asarray(flags.fill_null(False), dtype=bool)
