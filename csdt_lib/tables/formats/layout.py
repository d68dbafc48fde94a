"""What people put around a table: titles, rules, empty rows and columns, and totals."""

import re
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block, Mask, as_mask, joined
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


def only_data(blocks: Iterable[Block]) -> Iterator[Block]:
    """The named columns, without the rows that are empty or only rules of dashes."""
    return _refusing_totals(map(_named_columns, _without_empty_rows(blocks)))


def empty_rows(table: pa.Table) -> Mask:
    empty = np.ones(len(table), dtype=bool)
    for column in sorted(table.columns, key=lambda column: column.type == pa.string()):
        if not empty.any():
            break
        empty &= _blanks(column)
    return empty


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


def _without_empty_rows(blocks: Iterable[Block]) -> Iterator[Block]:
    """In a single column an empty line is a missing value, unless no value follows it."""
    trailing: list[Block] = []
    for block in blocks:
        if block.table.num_columns > 1:
            yield block.without(empty_rows(block.table))
            continue
        block = joined([*trailing, block])
        trails = np.logical_and.accumulate(empty_rows(block.table)[::-1])[::-1]
        trailing = [block.without(~trails)] if trails.any() else []
        yield block.without(trails)


def _blanks(column: pa.ChunkedArray) -> Mask:
    if column.type != pa.string():
        return as_mask(column.is_null())
    blank = ~as_mask(pc.ascii_is_decimal(column))  # which is ten times faster than the pattern
    blank[blank] = as_mask(pc.match_substring_regex(column.filter(blank), _NO_CELL).fill_null(True))
    return blank


def _named_columns(block: Block) -> Block:
    for field, name in enumerate(block.table.column_names):
        if not name and (filled := ~_blanks(block.table.column(field))).any():
            raise InputError(
                f"Field {field + 1} has no name in the header, but has a value on {block.place} "
                f"{block.lines[filled.argmax()]}. The header must be one row that names them all."
            )
    named = [field for field, name in enumerate(block.table.column_names) if name]
    return replace(block, table=block.table.select(named))


def _refusing_totals(blocks: Iterable[Block]) -> Iterator[Block]:
    """A last row of sums would pass for one very large payment. Elsewhere, "Total" is a level."""
    totals, where = 0, None
    for block in blocks:
        if len(block.lines) and (first := block.table.column(0)).type == pa.string():
            is_total = _are_totals(first)
            totals += int(is_total.sum())
            where = f"{block.place.title()} {block.lines[-1]}" if is_total[-1] else None
        yield block
    if where and totals == 1:
        raise InputError(f"{where} is a row of totals, not data. Remove it.")


def _are_totals(column: pa.ChunkedArray) -> Mask:
    """A look through the bytes of all cells at once mostly spares matching each."""
    letters = b"".join(chunk.buffers()[2] for chunk in column.chunks).lower()
    if not any(word in letters for word in (b"total", b"sum", b"gesamt")):
        return np.zeros(len(column), bool)
    return as_mask(pc.match_substring_regex(column, _TOTAL))
