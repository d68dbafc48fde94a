"""Write a table whole or not at all, so that a spreadsheet can open it safely."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from csdt_lib.errors import InputError

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_SIGNED_NUMBER = r"^[+-][0-9]+(\.[0-9]+)?$"


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write CSV or Parquet, by the suffix. A failure leaves any earlier file as it was."""
    path = Path(path)
    write = {".csv": _write_csv, ".parquet": pyarrow.parquet.write_table}.get(path.suffix.lower())
    if write is None:
        raise InputError(f"Cannot write {path}: its name must end in .csv or .parquet.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".csdt-") as folder:
            draft = Path(folder, "draft")
            write(pa.Table.from_pandas(table, preserve_index=False), draft)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _write_csv(table: pa.Table, path: Path) -> None:
    names = _defused(pa.array(table.column_names, pa.string())).to_pylist()
    pyarrow.csv.write_csv(pa.table([_defused(column) for column in table.columns], names), path)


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
