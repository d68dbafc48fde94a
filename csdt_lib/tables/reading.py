"""Read a table from a file of any format that people bring, whole or in batches."""

import csv
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa

from csdt_lib.errors import InputError, require_columns
from csdt_lib.tables.blocks import BLOCK_ROWS, Block, joined
from csdt_lib.tables.formats.c50.files import is_c50
from csdt_lib.tables.formats.decoding import PIECE_BYTES, UNPACKERS, text_pieces
from csdt_lib.tables.formats.delimited import Delimited, NotPlain
from csdt_lib.tables.formats.json_lines import json_blocks
from csdt_lib.tables.names import matching_names, name_key
from csdt_lib.tables.spellings import NO_HINTS, Hints, Spelling
from csdt_lib.tables.values.interpreting import Interpreter
from csdt_lib.tables.values.stored_types import to_frame

Columns = Mapping[str, Spelling]
Where = str | os.PathLike[str]

_DELIMITED = {".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ""}
_JSON = {".jsonl", ".ndjson", ".json"}
_PARQUET = {".parquet", ".pq"}
_SHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SPSS = {".sav", ".zsav"}
_BATCH_BYTES = 32 << 20


def read_table(
    path: Where, columns: Columns | None = None, *, hints: Hints = NO_HINTS
) -> pd.DataFrame:
    """Give the table that a file means, or raise an InputError that names the cause.

    The `columns` that an earlier file had come back under the same names, and of the same kinds.
    """
    return read_described(path, columns, hints=hints)[0]


def read_described(
    path: Where, columns: Columns | None = None, *, hints: Hints = NO_HINTS
) -> tuple[pd.DataFrame, dict[str, Spelling]]:
    """The table, and how the file spelt each column."""
    file = _File(Path(path).expanduser(), columns or {}, hints)
    with _naming(file.path):
        interpreter, block = file.read_plainly() or file.read_whole()
        return to_frame(interpreter.typed(block)), interpreter.spellings


def read_batches(
    path: Where,
    columns: Columns | None = None,
    *,
    hints: Hints = NO_HINTS,
    wanted: Callable[[str], bool] | None = None,
) -> Iterator[pd.DataFrame]:
    """The table in at least one batch, indexed by row. Only the `wanted` columns are read.

    No batch can tell what the next one holds, so text outside `columns` is left as it is written.
    """
    file = _File(Path(path).expanduser(), columns or {}, hints)
    with _naming(file.path):
        blocks = _in_batches(file.blocks())
        first = next(blocks)
        interpreter, rows = file.interpreter(first, infers=False), 0
        for block in map(file.renamed, chain([first], blocks)):
            names = list(filter(wanted, block.table.column_names))
            frame = to_frame(interpreter.typed(replace(block, table=block.table.select(names))))
            yield frame.reindex(range(len(block.lines))).set_axis(
                range(rows, rows := rows + len(block.lines))
            )


def from_frame(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Rows from elsewhere, such as a database, under the names and of the kinds of `columns`."""
    frame = frame.rename(columns=matching_names(frame.columns, columns))
    table = pa.table({str(name): _from_pandas(column) for name, column in frame.items()})
    typed = Interpreter(columns, NO_HINTS, infers=False).typed(Block.typed(table))
    return to_frame(typed).set_axis(frame.index)


class _File:
    def __init__(self, path: Path, columns: Columns, hints: Hints) -> None:
        self.path, self.columns, self.hints = path, columns, hints
        suffix = path.suffix.lower()
        self.is_packed = suffix in UNPACKERS
        self.format = Path(path.stem).suffix.lower() if self.is_packed else suffix

    def read_plainly(self) -> tuple[Interpreter, Block] | None:
        """The fast way, for a large CSV file whose columns go on as they begin."""
        if self.format in _DELIMITED and self.path.stat().st_size > PIECE_BYTES:
            with suppress(NotPlain):
                rows = Delimited(self._pieces(), self.hints.separator)
                head = rows.head()
                interpreter = self.interpreter(head, infers=True)
                types = interpreter.plain_types(self.renamed(head))
                written = {new: old for old, new in self._renames(head).items()}
                blocks = rows.blocks({written.get(name, name): types[name] for name in types})
                return interpreter, self.renamed(joined(blocks))
        return None

    def read_whole(self) -> tuple[Interpreter, Block]:
        block = joined(self.blocks())
        return self.interpreter(block, infers=True), self.renamed(block)

    def interpreter(self, first: Block, *, infers: bool) -> Interpreter:
        names = self.renamed(first).table.column_names
        spelt = {new: old for old, new in matching_names(names, self.hints.kinds).items()}
        known = dict(self.columns)
        for name, kind in self.hints.kinds.items():
            name = spelt.get(name, name)
            require_columns([name], names, f"--as-{kind}")
            if name not in known or known[name].kind != kind:
                known[name] = Spelling(kind=kind)
        return Interpreter(known, self.hints, infers=infers)

    def renamed(self, block: Block) -> Block:
        return replace(block, table=block.table.rename_columns(self._renames(block)))

    def blocks(self) -> Iterator[Block]:
        """Libraries for the rarer formats are imported only when one is read."""
        if self.path.is_dir():
            raise InputError("This is a folder. Name one file.")
        if self.path.stat().st_size == 0 and self.path.is_file():
            raise InputError("The file is empty.")
        if self.format in _DELIMITED:
            return Delimited(self._pieces(), self.hints.separator).blocks()
        if self.format in _JSON:
            return json_blocks(self._pieces())
        if is_c50(self.path):
            from csdt_lib.tables.formats.c50.cases import case_blocks

            return case_blocks(self.path, self.hints.encoding)
        if self.format in _PARQUET and not self.is_packed:
            from csdt_lib.tables.formats.parquet import parquet_blocks

            return parquet_blocks(self.path)
        if self.format in _SHEETS and not self.is_packed:
            from csdt_lib.tables.formats.sheets import sheet_blocks

            return sheet_blocks(self.path, self.hints.sheet)
        if self.format in _SPSS and not self.is_packed:
            from csdt_lib.tables.formats.spss import spss_block

            kinds = {name: each.kind for name, each in self.columns.items()} | self.hints.kinds
            by_key = {name_key(name): kind for name, kind in kinds.items()}
            return iter([spss_block(self.path, lambda name: by_key.get(name_key(name)))])
        raise InputError(
            "This format is not supported. Save the table as .csv, .parquet, .jsonl, .xlsx or .sav."
        )

    def _renames(self, block: Block) -> dict[str, str]:
        return matching_names(block.table.column_names, self.columns)

    def _pieces(self) -> Iterator[bytes]:
        usual = next((each.encoding for each in self.columns.values() if each.encoding), None)
        return text_pieces(self.path, self.hints.encoding, usual)


def _in_batches(blocks: Iterator[Block]) -> Iterator[Block]:
    waiting: list[Block] = []
    for block in blocks:
        rows = sum(len(each.lines) for each in waiting)
        if rows >= BLOCK_ROWS or sum(each.table.nbytes for each in waiting) >= _BATCH_BYTES:
            yield joined(waiting)
            waiting = []
        waiting.append(block)
    yield joined(waiting)


def _from_pandas(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError):  # SQLite lets one column hold numbers and text
        return pa.array(column.astype("string"))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{error.filename or path}: There is no such file.") from error
    except OSError as error:
        raise InputError(f"{path}: The file cannot be read: {error.strerror}.") from error
    except csv.Error as error:
        raise InputError(f"{path}: The file is not laid out as CSV ({error}).") from error
    except MemoryError as error:
        raise InputError(f"{path}: The table does not fit in memory.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
