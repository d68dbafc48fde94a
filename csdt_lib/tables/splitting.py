"""Split the rows of a CSV file into cells. Every line is a row, is empty, or is refused."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from csdt_lib.errors import InputError
from csdt_lib.tables.cells import Cells, Mask
from csdt_lib.tables.layout import Layout, extent, lines_of

Rows = tuple[pa.Table, NDArray[np.int64]]  # the cells, and the line on which each row starts

_BLOCK_BYTES = 4 << 20
_BATCH_ROWS = 20_000
_HEAD_BYTES = 1 << 16
_TOTAL = r"\s*(grand total|totals?|sum|summe|gesamt):?\s*"


def split_cells(data: bytes, layout: Layout) -> list[Cells]:
    """The named columns, without the rows that are wholly empty."""
    schema = pa.schema((str(field), pa.string()) for field in range(len(layout.names)))
    table, lines = _split_plain(data, layout, schema) or _split_untidy(data, layout, schema)
    if (empty := _empty_rows(table)).any():
        table, lines = table.filter(~empty), lines[~empty]
    columns = [Cells(*column, lines) for column in zip(layout.names, table.columns, strict=True)]
    _refuse_unnamed_values(columns)
    _refuse_totals(columns[0])
    return [column for column in columns if column.name]


def _split_plain(data: bytes, layout: Layout, schema: pa.Schema) -> Rows | None:
    """Arrow's fast parser, trusted only where each line gave exactly one row."""
    odd_quotes = re.escape(layout.separator.encode()) + rb' +"|\\"'
    if re.search(odd_quotes, data[:_HEAD_BYTES]):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=schema.names, skip_rows=layout.header_line, block_size=_BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=schema, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    last_line = layout.header_line + len(table)
    if b'"' in data and last_line != data.count(b"\n") + (not data.endswith(b"\n")):
        return None
    return table, np.arange(layout.header_line + 1, last_line + 1)


def _split_untidy(data: bytes, layout: Layout, schema: pa.Schema) -> Rows:
    """Python's slower parser, which is strict about quotes and knows the line of a fault."""
    rows = _checked_rows(data, layout)
    batches = []
    lines: list[int] = []
    while batch := dict(islice(rows, _BATCH_ROWS)):
        batches.append(pa.record_batch(list(zip(*batch.values(), strict=True)), schema=schema))
        lines.extend(batch)
    return pa.Table.from_batches(batches, schema), np.array(lines, dtype=np.int64)


def _checked_rows(data: bytes, layout: Layout) -> Iterator[tuple[int, list[str | None]]]:
    body = islice(lines_of(data), layout.header_line, None)
    reader = csv.reader(body, delimiter=layout.separator, skipinitialspace=True, strict=True)
    fields, named = len(layout.names), extent(layout.names)
    line = layout.header_line + 1
    try:
        for row in reader:
            used = extent(row)
            if used and (len(row) < named or used > named):
                raise InputError(
                    f"The header names {named} fields, but line {line} has {len(row)}. "
                    "A row must be whole, with quotes around a value that holds "
                    f"{layout.separator!r}."
                )
            yield line, [cell or None for cell in row[:used]] + [None] * (fields - used)
            line = layout.header_line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"The row on line {line} has a quote that is not closed or not doubled ({error})."
        ) from error


def _empty_rows(table: pa.Table) -> Mask:
    empty = np.ones(len(table), dtype=bool)
    for column in table.columns:
        if not empty.any():
            break
        empty &= np.asarray(pc.utf8_is_space(column).fill_null(True), dtype=bool)
    if table.num_columns == 1:  # here an empty line is a missing value, unless it trails
        return np.logical_and.accumulate(empty[::-1])[::-1]
    return empty


def _refuse_unnamed_values(columns: list[Cells]) -> None:
    for field, column in enumerate(columns, start=1):
        if not column.name and (filled := column.trimmed().filled).any():
            raise InputError(
                f"Field {field} has no name in the header, but has a value on line "
                f"{column.lines[filled.argmax()]}. The header must be one row that names them all."
            )


def _refuse_totals(first: Cells) -> None:
    """A row of sums would pass for one very large payment."""
    last = Cells(first.name, first.text[-1:], first.lines[-1:])
    if last.matching(_TOTAL).any() and first.matching(_TOTAL).sum() == 1:
        raise InputError(f"Line {last.lines[0]} is a row of totals, not data. Remove it.")
