"""A DataFrame's columns as the engine reads them: numbers in place, text as level codes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from csdt_lib.errors import InputError, require_columns

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]
Kind = Literal["number", "flag", "text", "time"]

_KIND_OF_CONTENT: dict[str, Kind] = {
    "boolean": "flag",
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal", "empty"], "number"),
    **dict.fromkeys(["datetime64", "datetime", "date", "time", "period"], "time"),
    **dict.fromkeys(["timedelta64", "timedelta"], "time"),
}


@dataclass(frozen=True)
class Recoded:
    """`table[codes]`, worked out only for the rows that are asked for."""

    codes: Integers
    table: Integers  # code -1 looks up the last entry

    def __getitem__(self, rows: Any) -> Integers:
        return np.asarray(self.table.take(self.codes[rows]))

    def through(self, table: Integers) -> "Recoded":
        return Recoded(self.codes, table.take(self.table))


class Levels(NamedTuple):
    codes: Recoded  # each row's index into `names`, or -1 if it is missing or blank
    names: list[str]  # those that occur, sorted
    counts: Integers


def as_table(data: Any) -> pd.DataFrame:
    """The data under distinct text names, without a copy. An array's columns are x0, x1, ..."""
    if not isinstance(data, pd.DataFrame):
        if hasattr(data, "columns") and hasattr(data, "__arrow_c_stream__"):
            return as_table(pa.table(data).to_pandas())
        return pd.DataFrame(data, copy=False).add_prefix("x")
    given = data.columns.tolist()
    names = [str(name) for name in given]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"The table has {count} columns named {name!r}.")
    return data if names == given else data.set_axis(names, axis="columns")


def kind_of(column: pd.Series) -> Kind:
    if column.dtype.kind in "iuf":
        return "number"
    if _holds_views(column):
        return "text"
    if isinstance(column.dtype, pd.CategoricalDtype):
        # Databases spell booleans differently, so they never become levels.
        return "flag" if column.dtype.categories.inferred_type == "boolean" else "text"
    return _KIND_OF_CONTENT.get(pd.api.types.infer_dtype(column, skipna=True), "text")


def is_text(column: pd.Series) -> bool:
    return kind_of(column) == "text"


def feature_names(table: pd.DataFrame, ignore: Iterable[str] | str | None) -> list[str]:
    """The columns to learn from. Raw times are left out: tomorrow is beyond every cut."""
    ignored = [ignore] if isinstance(ignore, str) else [] if ignore is None else list(ignore)
    require_columns(ignored, table.columns, "`ignore`")
    return [
        str(name)
        for name, dtype in table.dtypes.items()
        if name not in ignored and (dtype.kind in "biuf" or kind_of(table[name]) != "time")
    ]


def numbers(column: pd.Series) -> NDArray[Any]:
    """The column's own array where that is numeric, else floats with NaN for missing."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    kind = kind_of(column)
    if kind == "time" and column.notna().any():
        raise InputError(f"Column {column.name!r} must hold numbers, but holds dates or times.")
    if kind in ("number", "flag"):
        return column.astype("Float64").to_numpy(np.float64, na_value=np.nan)
    codes, levels = level_names(column)
    return np.array([*(_number(level, column) for level in levels), np.nan])[codes]


def _number(level: str, column: pd.Series) -> float:
    try:
        return float({"false": "0", "true": "1"}.get(level, level))
    except ValueError:
        raise InputError(
            f"Column {column.name!r} must hold numbers, but holds {level[:40]!r}."
        ) from None


def level_names(column: pd.Series) -> tuple[Integers, list[str]]:
    """Each row's index into the sorted levels that occur, with -1 for missing or blank."""
    levels = levels_of(column)
    return levels.codes[:], levels.names


def levels_of(column: pd.Series) -> Levels:
    codes, spellings = spellings_of(column)
    counts = np.bincount(codes + 1, minlength=len(spellings) + 1)[1:]
    kept = np.flatnonzero((counts > 0) & np.asarray(pc.not_equal(spellings, "")))
    ranks = np.asarray(pc.rank(spellings.take(kept), tiebreaker="dense"), np.intp) - 1
    level_of_code = np.full(len(spellings) + 1, -1, np.int32)
    level_of_code[kept] = ranks
    sizes = np.bincount(ranks, counts[kept]).astype(np.int64)
    examples = np.empty(len(sizes), np.intp)
    examples[ranks] = kept
    names = np.asarray(spellings.take(examples)).tolist()
    return Levels(Recoded(codes, level_of_code), names, sizes)


def spellings_of(column: pd.Series) -> tuple[Integers, pa.Array]:
    """Each row's code (-1 if missing), and each code's level, which may be blank or repeated."""
    cells = column.array
    if _holds_views(column):
        column = pd.Series(
            pd.arrays.ArrowExtensionArray(pa.array(column).cast(pa.large_string())),
            name=column.name,
        )
    try:
        if isinstance(cells, pd.Categorical) and len(cells.categories) <= len(cells):
            codes, values = cells.codes, cells.categories
        else:
            codes, values = pd.factorize(column)
        are_text = values.inferred_type == "string"
        names = values if are_text else [level_name(value) for value in values.tolist()]
        return codes, pc.ascii_trim(pa.array(names, pa.large_string()), " ")
    except (TypeError, NotImplementedError) as error:
        raise InputError(f"Column {column.name!r} holds lists or other nested values.") from error
    except UnicodeError as error:
        raise InputError(f"Column {column.name!r} holds text that is not Unicode.") from error


def _holds_views(column: pd.Series) -> bool:
    """Polars hands text over in this type, which pandas can hold but not work on."""
    return (
        isinstance(column.dtype, pd.ArrowDtype) and column.dtype.pyarrow_dtype == pa.string_view()
    )


def positions(names: list[str], known: Iterable[str], absent: int = -1) -> NDArray[np.int32]:
    """Where each name stands among the known ones, plus a last -1 for code -1 to look up."""
    index = {name: position for position, name in enumerate(known)}
    return np.array([*(index.get(name, absent) for name in names), -1], dtype=np.int32)


def level_name(value: object) -> str:
    """How a value is spelt as a level; blank if it is missing."""
    if isinstance(value, str):
        return value.strip(" ")
    if value is None or value is pd.NA:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        if np.isnan(value):  # Arrow tells NaN from null
            return ""
        if value.is_integer():  # whole codes turn into floats as soon as one cell is missing
            return str(int(value))
    return str(value).strip(" ")
