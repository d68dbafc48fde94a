"""Write a table whole or not at all, so that a spreadsheet can open it safely."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from csdt_lib.errors import InputError

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_SIGNED_NUMBER = r"^[+-][0-9]+(\.[0-9]+)?$"
_SHEET_ROWS, _SHEET_DIGITS, _SHEET_TEXT = 1_048_576, 15, 32_767


class _Sink(Protocol):
    def write_table(self, table: pa.Table) -> None: ...
    def close(self) -> None: ...


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    with table_writer(path) as write:
        write(table)


@contextmanager
def table_writer(path: str | os.PathLike[str]) -> Iterator[Callable[[pd.DataFrame], None]]:
    """A function that adds rows to CSV, Parquet or xlsx, by the suffix.

    The file appears when the block ends. An exception leaves any earlier file as it was.
    """
    path = Path(path)
    open_sink = {".csv": _Csv, ".parquet": _parquet, ".xlsx": _Sheet}.get(path.suffix.lower())
    if open_sink is None:
        raise InputError(f"Cannot write {path}: its name must end in .csv, .parquet or .xlsx.")
    with ExitStack() as stack:
        with _naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            folder = stack.enter_context(TemporaryDirectory(dir=path.parent, prefix=".csdt-"))
        draft = _Draft(Path(folder, "draft"), open_sink)

        def write(frame: pd.DataFrame) -> None:
            with _naming(path):
                draft.add(frame)

        yield write
        with _naming(path):
            draft.finish().replace(path)


class _Draft:
    def __init__(self, path: Path, open_sink: Callable[[Path, pa.Schema], _Sink]) -> None:
        self._path, self._open_sink = path, open_sink
        self._opened: tuple[_Sink, pa.Schema] | None = None

    def add(self, frame: pd.DataFrame) -> None:
        table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
        if self._opened is None:
            schema = pa.schema(field.with_type(_lasting(field.type)) for field in table.schema)
            self._opened = self._open_sink(self._path, schema), schema
        sink, schema = self._opened
        sink.write_table(table.cast(schema))

    def finish(self) -> Path:
        if self._opened is None:
            raise ValueError("Write at least one batch, if only an empty one.")
        self._opened[0].close()
        with self._path.open("r+b") as file:
            os.fsync(file.fileno())
        return self._path


def _lasting(kind: pa.DataType) -> pa.DataType:
    """A type that later batches fit too, whatever their categories."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.large_string() if pa.types.is_null(kind) else kind


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _parquet(path: Path, schema: pa.Schema) -> Any:
    import pyarrow.parquet

    # Few floats repeat, and trying a dictionary on them takes as long as writing them.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    return pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=repeating)


class _Csv:
    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self._file = pa.OSFile(str(path), "wb")

    def write_table(self, table: pa.Table) -> None:
        names = _defused(pa.array(table.column_names, pa.string())).to_pylist()
        options = pyarrow.csv.WriteOptions(include_header=self._file.tell() == 0)
        pyarrow.csv.write_csv(
            pa.table(list(map(_defused, table.columns)), names), self._file, options
        )

    def close(self) -> None:
        self._file.close()


def _defused(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if pa.types.is_primitive(column.type):
        return column
    text = column.cast(pa.large_string())
    risky = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _SIGNED_NUMBER)
    )
    if not pc.any(risky).as_py():
        return text
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)


class _Sheet:
    """Text is stored as text, which a spreadsheet never runs."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        import xlsxwriter

        options = {"constant_memory": True, "tmpdir": path.parent, "nan_inf_to_errors": True}
        times = {"remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
        self._book = xlsxwriter.Workbook(path, options | times)
        self._sheet = self._book.add_worksheet()
        self._sheet.freeze_panes(1, 0)
        self._rows = 0
        for column, name in enumerate(schema.names):
            self._sheet.set_column(column, column, max(len(name) + 2, 12))
        self._add(tuple(schema.names))

    def write_table(self, table: pa.Table) -> None:
        if self._rows + len(table) > _SHEET_ROWS:
            raise InputError(f"A sheet holds {_SHEET_ROWS - 1:,} rows. Write .csv or .parquet.")
        for row in zip(*(column.to_pylist() for column in table.columns), strict=True):
            self._add(row)

    def close(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from error

    def _add(self, row: tuple[Any, ...]) -> None:
        for column, cell in enumerate(row):
            if isinstance(cell, str) or (type(cell) is int and abs(cell) >= 10**_SHEET_DIGITS):
                self._sheet.write_string(self._rows, column, str(cell)[:_SHEET_TEXT])
            elif cell is not None:
                self._sheet.write(self._rows, column, cell)
        self._rows += 1
