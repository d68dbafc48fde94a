"""Read a table from a file."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.tables.spellings import folded


def read_table(path: str | os.PathLike[str], *, text_columns: Iterable[str] = ()) -> pd.DataFrame:
    """Read CSV or Parquet. `text_columns` are read as text whatever they look like."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_csv(path, dtype=dict.fromkeys(text_columns, str), float_precision="round_trip")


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
