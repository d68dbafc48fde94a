"""Read CSV and its kin. Every line is a row, is empty, or is refused."""

import csv
import io
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block, has_nan
from csdt_lib.tables.formats.layout import HEAD_ROWS, empty_rows, extent, find_header, only_data
from csdt_lib.tables.limits import MAX_LINE_BYTES, require_few_columns
from csdt_lib.tables.spellings import MISSING, NULLS

Types = Mapping[str, pa.DataType]

_SEPARATORS = ",;\t|"
_SNIFFED_LINES, _SNIFFED_WIDTH = 30, 2000
_HEAD_BYTES = 1 << 16
_NULLS = sorted({*NULLS, *MISSING, "NA", "N/A", "None"})

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


class NotPlain(Exception):
    """A cell is not of the type that its column began with."""


class Delimited:
    """The rows of a file, which can be gone through once."""

    def __init__(self, pieces: Iterator[bytes], separator: str | None) -> None:
        self._pieces = _whole_rows(pieces)
        first = next(self._pieces, b"")
        head = list(islice(_lines(first), HEAD_ROWS))
        self.separator = separator or _sniffed(head)
        require_few_columns(max((line.count(self.separator) for line in head[:1]), default=0) + 1)
        reader = csv.reader(head, delimiter=self.separator, skipinitialspace=True)
        numbered = ((reader.line_num, row) for row in reader)
        self.header_line, self.names = find_header(dict(numbered))
        self._first = first[len("".join(head[: self.header_line]).encode()) :]

    def head(self) -> Block:
        """Some of the first rows, as text."""
        cut = self._first.find(b"\n", _HEAD_BYTES) + 1 or None
        table = self._parsed(self._first[:cut], self._fields({}))
        if table is None:
            raise NotPlain
        lines = np.arange(len(table)) + self.header_line + 1
        return next(only_data([Block(table, lines, self.separator)]))

    def blocks(self, types: Types | None = None) -> Iterator[Block]:
        """At least one block. The columns that `types` does not name come as text."""
        return only_data(self._blocks(types or {}))

    def _blocks(self, types: Types) -> Iterator[Block]:
        line = self.header_line + 1
        for piece, table in self._parsed_ahead(types):
            if table is not None:
                yield Block(table, np.arange(len(table)) + line, self.separator)
                line += len(table)
            elif types and piece:
                raise NotPlain
            else:
                rows = dict(self._checked_rows(piece, line))
                yield Block.of_rows(rows, self.names, self.separator)
                line += len(piece.splitlines())

    def _parsed_ahead(self, types: Types) -> Iterator[tuple[bytes, pa.Table | None]]:
        waiting: deque[tuple[bytes, Future[pa.Table | None]]] = deque()
        fields, parse = self._fields(types), self._converted if types else self._parsed
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            for piece in chain([self._first], self._pieces):
                waiting.append((piece, threads.submit(parse, piece, fields)))
                if len(waiting) > 2 * pa.cpu_count():
                    piece, parsing = waiting.popleft()
                    yield piece, parsing.result()
            yield from ((piece, parsing.result()) for piece, parsing in waiting)

    def _fields(self, types: Types) -> pa.Schema:
        """Named by number, as several may have no name."""
        kinds = [types.get(name, pa.string()) for name in self.names]
        return pa.schema(zip(map(str, range(len(kinds))), kinds, strict=True))

    def _converted(self, piece: bytes, fields: pa.Schema) -> pa.Table | None:
        """None also where the types hide what was written: a word such as +nan, or a row of NA."""
        table = self._parsed(piece, fields)
        if table is None or any(map(has_nan, table.columns)):
            return None
        if (empty := empty_rows(table)).any():
            written = self._parsed(piece, self._fields({}))
            return table if np.array_equal(empty, empty_rows(written)) else None
        return table

    def _parsed(self, piece: bytes, fields: pa.Schema) -> pa.Table | None:
        """Arrow's fast parser, trusted only where each line gave exactly one row."""
        has_quotes = b'"' in piece
        if has_quotes and (_count(piece, '"') % 2 or self._has_odd_quoting(piece)):
            return None
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(piece),
                pyarrow.csv.ReadOptions(column_names=fields.names, use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=has_quotes and '"',
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=fields, null_values=_NULLS, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        if has_quotes and len(table) != _count(piece, "\n") + (not piece.endswith(b"\n")):
            return None
        return table.rename_columns(self.names)

    def _has_odd_quoting(self, piece: bytes) -> bool:
        return any(_count(piece, odd) for odd in (f'{self.separator} "', '\\"'))

    def _checked_rows(self, piece: bytes, first_line: int) -> Iterator[tuple[int, list[str]]]:
        """Python's slower parser, which is strict about quotes and knows the line of a fault."""
        reader = csv.reader(
            _lines(piece), delimiter=self.separator, skipinitialspace=True, strict=True
        )
        line, fields, named = first_line, len(self.names), extent(self.names)
        try:
            for row in reader:
                used = extent(row)
                if used and (len(row) < named or used > named):
                    raise InputError(
                        f"The header names {named} fields, but line {line} has {len(row)}. "
                        "A row must be whole, with quotes around a value that holds "
                        f"{self.separator!r}."
                    )
                yield line, row[:used] + [""] * (fields - used)
                line = first_line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"The row on line {line} has a quote that is not closed or not doubled ({error})."
            ) from error


def _sniffed(head: list[str]) -> str:
    lines = islice(filter(str.strip, head), _SNIFFED_LINES)
    sample = "\n".join(line.rstrip("\r\n")[:_SNIFFED_WIDTH] for line in lines)
    sample = sample.replace("'", "").replace("~", "")  # which it would take for quotes
    if set(sample) & set(_SEPARATORS) <= {","}:
        return ","
    import clevercsv  # slow to load and to run, so only where there is a choice

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(_SEPARATORS))
    return (dialect and dialect.delimiter) or ","


def _whole_rows(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Move the start of a row that a piece ends within, by a line break in quotes, to the next."""
    piece = next(pieces, b"")
    for following in pieces:
        end = _end_of_rows(piece)
        yield piece[:end]
        piece = piece[end:] + following
    yield piece


def _end_of_rows(piece: bytes) -> int:
    end, is_open = len(piece), b'"' in piece and _count(piece, '"') % 2 == 1
    while is_open:
        start = piece.rfind(b"\n", 0, end - 1) + 1
        if not start or len(piece) - start > _HEAD_BYTES:  # a stray quote, as in 5" pipe
            return len(piece)
        end, is_open = start, piece.count(b'"', start, end) % 2 == 0
    return end


def _count(piece: bytes, text: str) -> int:
    """Several times faster than `bytes.count`, and other threads can run meanwhile."""
    letters, wanted = np.frombuffer(piece, np.uint8), text.encode()
    places = max(0, len(letters) - len(wanted) + 1)
    matches = (letters[shift:][:places] == letter for shift, letter in enumerate(wanted))
    return int(np.count_nonzero(reduce(np.logical_and, matches)))


def _lines(piece: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(piece), encoding="utf-8", newline="")
