"""What people put around a table: titles, rules, empty rows and columns, and totals."""

import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block, Mask, as_mask
from csdt_lib.tables.cells import tidied
from csdt_lib.tables.names import require_good_names

HEAD_ROWS = 200

_DATA = re.compile(r"[+-]?[0-9][0-9.,]*")
_NO_CELL = r"^[-=\s\x{A0}]*$"
_TOTAL = r"(?i)^\s*(grand total|totals?|sum|summe|gesamt):?\s*$"


def find_header(head: Mapping[int, Sequence[str]]) -> tuple[int, list[str]]:
    """The first line that is neither empty nor a title, and a name or "" for each usual field."""
    rows = {line: row for line, row in head.items() if extent(row)}
    if not rows:
        raise InputError("The file is empty: it starts with no header and no rows.")
    fields = statistics.mode(map(len, reversed(rows.values())))  # in a tie, titles come first
    usual = [row for row in rows.values() if len(row) == fields]
    width = max(map(extent, usual))
    margin = min(_margin(row) for row in usual)
    titles = (line for line, row in rows.items() if not _is_title(row[margin:], width - margin))
    line = next(titles, next(iter(rows)))
    names = [tidied(name) for name in rows[line][: extent(rows[line])]]
    _refuse_data_as_header(names, line)
    if not margin:
        names[0] = names[0] or "row_id"  # pandas and R write their row names under no heading
    require_good_names(names)
    return line, names + [""] * (fields - len(names))


def extent(row: Sequence[str]) -> int:
    """How many fields the row has, up to the last one that is not blank."""
    return next((count for count in range(len(row), 0, -1) if row[count - 1].strip()), 0)


def only_data(block: Block) -> Block:
    """The named columns, without the rows that are empty or only rules of dashes."""
    block = block.without(_empty_rows(block.table))
    _refuse_unnamed_values(block)
    named = [field for field, name in enumerate(block.table.column_names) if name]
    block = replace(block, table=block.table.select(named))
    _refuse_totals(block)
    return block


def _margin(row: Sequence[str]) -> int:
    return next(field for field, cell in enumerate(row) if cell.strip())


def _is_title(row: Sequence[str], width: int) -> bool:
    filled = sum(bool(cell.strip()) for cell in row)
    return extent(row) <= width // 2 or (filled == 1 and width > 2)


def _refuse_data_as_header(names: list[str], line: int) -> None:
    """Numbers pass as names only in a run, such as 0, 1, 2 or 2024, 2025."""
    numbers = [name for name in names if _DATA.fullmatch(name)]
    if not numbers:
        return
    if len(numbers) > 1 and numbers[0].isdigit() and len(numbers[0]) <= 4:
        first = int(numbers[0])
        if numbers == [str(first + step) for step in range(len(numbers))]:
            return
    raise InputError(
        f"Line {line} should name the columns, but field {names.index(numbers[0]) + 1} is a "
        "number. Add a header that has a name for every field."
    )


def _empty_rows(table: pa.Table) -> Mask:
    empty = np.ones(len(table), dtype=bool)
    for column in sorted(table.columns, key=lambda column: column.type == pa.string()):
        if not empty.any():
            break
        empty &= _blanks(column)
    if table.num_columns == 1:  # here an empty line is a missing value, unless it trails
        return np.logical_and.accumulate(empty[::-1])[::-1]
    return empty


def _blanks(column: pa.ChunkedArray) -> Mask:
    if column.type != pa.string():
        return as_mask(column.is_null())
    return as_mask(pc.match_substring_regex(column, _NO_CELL).fill_null(True))


def _refuse_unnamed_values(block: Block) -> None:
    for field, name in enumerate(block.table.column_names):
        if not name and (filled := ~_blanks(block.table.column(field))).any():
            raise InputError(
                f"Field {field + 1} has no name in the header, but has a value on {block.place} "
                f"{block.lines[filled.argmax()]}. The header must be one row that names them all."
            )


def _refuse_totals(block: Block) -> None:
    """A row of sums would pass for one very large payment."""
    first = block.table.column(0)
    if (
        first.type != pa.string()
        or not pc.any(pc.match_substring_regex(first[-1:], _TOTAL)).as_py()
    ):
        return
    if pc.sum(pc.match_substring_regex(first, _TOTAL)).as_py() == 1:
        raise InputError(
            f"{block.place.title()} {block.lines[-1]} is a row of totals, not data. Remove it."
        )
