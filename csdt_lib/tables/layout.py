"""Find the separator and the header of a CSV file."""

import csv
import io
import re
import statistics
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from csdt_lib.errors import InputError

_HEAD_LINES = 200
_SNIFFED_LINES = 12
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_DATA = re.compile(r"[+-]?[0-9][0-9.,]*")
_OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,
}
_SNIFF = "SELECT Delimiter FROM sniff_csv(?, all_varchar = true, comment = '')"


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]  # one for each field of a usual row; blank where the header has none
    header_line: int


def find_layout(data: bytes) -> Layout:
    """The header is the first row that is neither empty nor a title."""
    head = list(islice(lines_of(data), _HEAD_LINES))
    separator = _separator(head)
    rows = _rows_by_line(head, separator)
    if not rows:
        raise InputError("The file is empty: it starts with no header and no rows.")

    fields = _usual_fields(rows)
    width = max(extent(row) for row in rows.values() if len(row) == fields)
    line, header = next(item for item in rows.items() if not _is_title(item[1], width))
    names = [name.strip() for name in header[: extent(header)]]
    _refuse_data_as_header(names, line)
    names[0] = names[0] or "row_id"  # pandas and R write their row names under no heading
    return Layout(separator, names + [""] * (fields - len(names)), line)


def lines_of(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def extent(row: list[str]) -> int:
    """How many fields the row has, up to the last one that is not blank."""
    return next((count for count in range(len(row), 0, -1) if row[count - 1].strip()), 0)


def _rows_by_line(head: list[str], separator: str) -> dict[int, list[str]]:
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    numbered = ((reader.line_num, row) for row in reader)
    return {line: row for line, row in numbered if extent(row)}


def _usual_fields(rows: dict[int, list[str]]) -> int:
    """The commonest number of fields; in a tie the later one, since titles come first."""
    return statistics.mode(map(len, reversed(rows.values()))) if rows else 0


def _separator(head: list[str]) -> str:
    """Of the separators that DuckDB sees in the first lines, the one that suits most rows.

    Shown a whole file, its sniffer lets a title or one bad row decide, and skips what disagrees.
    """

    def fit(separator: str) -> tuple[int, bool]:
        rows = _rows_by_line(head, separator)
        fields = _usual_fields(rows)
        return sum(len(row) == fields > 1 for row in rows.values()), separator != ","

    sniffed = _sniff(islice(filter(str.strip, head), _SNIFFED_LINES))
    return max(dict.fromkeys(sniffed), key=fit, default=",")


def _sniff(lines: Iterable[str]) -> Iterator[str]:
    """DuckDB sees only our copy of a line, so it cannot take a user's path for a glob or a URL."""
    with TemporaryDirectory() as folder, duckdb.connect(config=_OFFLINE) as database:
        for number, line in enumerate(lines):
            copy = Path(folder, f"{number}.csv")
            copy.write_bytes(_DECIMAL_COMMA.sub("", line).encode())
            with suppress(duckdb.InvalidInputException):  # a line with an open quote has no say
                yield database.execute(_SNIFF, [str(copy)]).fetchall()[0][0]


def _is_title(row: list[str], width: int) -> bool:
    filled = sum(bool(cell.strip()) for cell in row)
    return extent(row) <= width // 2 or (filled == 1 and width > 2)


def _refuse_data_as_header(names: list[str], line: int) -> None:
    """Numbers pass as names only in a run, such as 0, 1, 2 or 2024, 2025."""
    numbers = [name for name in names if _DATA.fullmatch(name)]
    if not numbers:
        return
    if len(numbers) > 1 and numbers[0].isdigit():
        first = int(numbers[0])
        if numbers == [str(first + step) for step in range(len(numbers))]:
            return
    raise InputError(
        f"Line {line} should name the columns, but field {names.index(numbers[0]) + 1} is a "
        "number. Add a header that has a name for every field."
    )
