"""Read a table from a CSV or Parquet file."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from csdt_lib.errors import InputError
from csdt_lib.tables.cells import Cells
from csdt_lib.tables.decoding import UNPACKERS, read_utf8
from csdt_lib.tables.inference import typed_column
from csdt_lib.tables.layout import find_layout
from csdt_lib.tables.numerals import find_marks
from csdt_lib.tables.privacy import is_id_name
from csdt_lib.tables.spellings import folded
from csdt_lib.tables.splitting import split_cells

_PARQUET = {".parquet", ".pq"}
_CSV = {".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ""}
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_EXACT_IN_FLOAT = 2**53


def read_table(path: str | os.PathLike[str], *, text_columns: Iterable[str] = ()) -> pd.DataFrame:
    """Read CSV, TSV or Parquet, or raise an InputError that names the cause.

    `text_columns` are read as text whatever they look like, so that a file to be scored is read
    as the training file was.
    """
    path = Path(path).expanduser()
    try:
        table = _read(path, {folded(name) for name in text_columns})
    except FileNotFoundError as error:
        raise InputError(f"{path}: There is no such file.") from error
    except OSError as error:
        raise InputError(f"{path}: The file cannot be read: {error.strerror}.") from error
    except csv.Error as error:
        raise InputError(f"{path}: The file is not laid out as CSV ({error}).") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return _to_frame(table)


def match_columns(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Rename the columns that differ from a wanted name only by letter case or spaces around it."""
    wanted = list(names)
    spare = [column for column in table.columns if column not in wanted]
    renames = {}
    for name in wanted:
        if name in table.columns:
            continue
        alike = [column for column in spare if folded(column) == folded(name)]
        if len(alike) > 1:
            raise InputError(f"Both {alike[0]!r} and {alike[1]!r} could be the column {name!r}.")
        renames.update(dict.fromkeys(alike, name))
    return table.rename(columns=renames) if renames else table


def _read(path: Path, text_names: set[str]) -> pa.Table:
    if path.is_dir():
        raise InputError("This is a folder. Name one CSV or Parquet file.")
    if path.is_file() and path.stat().st_size == 0:
        raise InputError("The file is empty.")
    suffix = path.suffix.lower()
    if suffix in _PARQUET:
        return _read_parquet(path, text_names)
    if (Path(path.stem).suffix.lower() if suffix in UNPACKERS else suffix) in _CSV:
        return _read_csv(path, text_names)
    path.stat()  # a missing file is the likelier fault
    raise InputError("This format is not supported. Save the table as .csv, .tsv or .parquet.")


def _read_csv(path: Path, text_names: set[str]) -> pa.Table:
    data = read_utf8(path)
    layout = find_layout(data)
    _refuse_duplicates(filter(None, layout.names))
    columns = split_cells(data, layout)
    del data
    samples = {
        cells.name: cells.sample().trimmed().without_missing()
        for cells in columns
        if folded(cells.name) not in text_names
    }
    marks = find_marks(samples.values(), layout.separator)

    def convert(cells: Cells) -> pa.ChunkedArray:
        if cells.name not in samples:
            return cells.trimmed().text
        return typed_column(cells, samples[cells.name], marks)

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return pa.table(list(threads.map(convert, columns)), [cells.name for cells in columns])


def _read_parquet(path: Path, text_names: set[str]) -> pa.Table:
    with path.open("rb") as file:  # an open file, since Arrow takes some paths for URLs
        try:
            table = pyarrow.parquet.ParquetFile(file, page_checksum_verification=True).read()
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise InputError("The file is damaged, or is not Parquet.") from error
    _refuse_duplicates(table.column_names)
    return pa.table(
        {
            name: _simplified(name, table[name], as_text=folded(name) in text_names)
            for name in table.column_names
            if not _PANDAS_INDEX.fullmatch(name)
        }
    )


def _simplified(name: str, column: pa.ChunkedArray, as_text: bool) -> pa.ChunkedArray:
    """A Parquet column as one of the kinds that CSV gives."""
    kind = column.type
    if pa.types.is_nested(kind):
        raise InputError(f"Column {name!r} holds lists or records. Flatten it or remove it.")
    if as_text or pa.types.is_time(kind) or "binary" in str(kind):
        try:
            return column.cast(pa.large_string())
        except pa.ArrowException as error:
            raise InputError(f"Column {name!r} holds bytes that are not text.") from error
    if pa.types.is_decimal(kind):
        digits = column.cast(pa.string())  # by way of text, which rounds correctly
        if kind.scale == 0 and (pc.max(pc.abs(column)).as_py() or 0) > _EXACT_IN_FLOAT:
            return digits
        return digits.cast(pa.int64() if kind.scale == 0 else pa.float64())
    return column.cast(pa.float64()) if pa.types.is_null(kind) else column


def _refuse_duplicates(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}. Give each its own name.")


def _to_frame(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(date_as_object=False)
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and (kind := _nullable_type(name, column)):
            frame[name] = column.to_pandas(types_mapper={column.type: kind}.get)
    return frame


def _nullable_type(name: str, column: pa.ChunkedArray) -> pd.api.extensions.ExtensionDtype | None:
    """Left to itself, pandas makes objects of booleans with gaps, and rounds long ids to floats."""
    if pa.types.is_boolean(column.type):
        return pd.BooleanDtype()
    if not pa.types.is_integer(column.type):
        return None
    largest = max(abs(end or 0) for end in pc.min_max(column).as_py().values())
    if largest > _EXACT_IN_FLOAT or is_id_name(name):
        return pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
    return None
