"""Read an SPSS file, with its value labels and its declared missing values."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block
from csdt_lib.tables.limits import require_few_columns, require_modest_unpacking
from csdt_lib.tables.spellings import Kind


def spss_block(path: Path, kind_of: Callable[[str], Kind | None]) -> Block:
    """`kind_of` gives the kind that a column is known to have."""
    try:
        _, about = pyreadstat.read_sav(path, metadataonly=True)
        require_few_columns(columns := len(about.column_names))
        require_modest_unpacking(path.stat().st_size, 8 * columns * (about.number_rows or 0))
        frame, about = pyreadstat.read_sav(path, dates_as_pandas_datetime=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"The file is damaged, or is not SPSS: {error}.") from error
    assert isinstance(frame, pd.DataFrame)
    table = {}
    for name, column in frame.items():
        labels = about.variable_value_labels.get(str(name), {})
        kind = kind_of(str(name)) or _kind(column, labels, about.variable_measure[str(name)])
        table[str(name)] = pa.array(_labelled(column, labels) if kind == "text" else column)
    return Block.typed(pa.table(table))


def _kind(column: pd.Series, labels: Mapping[Any, str], measure: str) -> Kind | None:
    """A scale with a few labelled values, such as 0 for "none", still holds numbers."""
    is_labelled = column.dropna().isin(labels)
    is_coded = is_labelled.any() and (measure == "nominal" or is_labelled.all())
    return "text" if is_coded or pd.api.types.is_string_dtype(column) else None


def _labelled(column: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    words = {
        value: labels.get(value) or (value if isinstance(value, str) else f"{value:.15g}") or None
        for value in column.dropna().unique()
    }
    return column.map(words).astype("string")
