"""From the many types that formats store to the few that a model knows, and on to pandas."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import as_mask, each_column
from csdt_lib.tables.privacy import is_id_name
from csdt_lib.tables.spellings import Kind

Array = Any  # NumPy's or one of pandas' own

EXACT_IN_FLOAT = 2**53
_MOST_SEPARATE_COLUMNS = 90  # past 100, pandas warns of a fragmented table; a copy joins them


def kind_of_type(kind: pa.DataType) -> Kind:
    """True and false count as numbers: another export may write them as 1 and 0."""
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return "number"
    return "time" if pa.types.is_temporal(kind) else "text"


def simplified(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column as one of the types that CSV gives."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return _unwrapped(name, column)
    if pa.types.is_nested(kind):
        raise InputError(f"Column {name!r} holds lists or records. Flatten it or remove it.")
    if pa.types.is_dictionary(kind) and kind_of_type(kind.value_type) != "text":
        return column.cast(kind.value_type)
    if pa.types.is_time(kind) or "binary" in str(kind) or pa.types.is_string_view(kind):
        try:
            return column.cast(pa.large_string())
        except pa.ArrowException as error:
            raise InputError(f"Column {name!r} holds bytes that are not text.") from error
    if pa.types.is_decimal(kind):
        digits = column.cast(pa.string())  # by way of text, which rounds correctly
        if kind.scale == 0 and (pc.max(pc.abs(column)).as_py() or 0) > EXACT_IN_FLOAT:
            return digits
        return digits.cast(pa.int64() if kind.scale == 0 else pa.float64())
    is_odd = pa.types.is_null(kind) or pa.types.is_float16(kind)
    return column.cast(pa.float64()) if is_odd else column


def for_pandas(columns: dict[str, pa.ChunkedArray]) -> dict[str, Array]:
    """Each column leaves `columns` as it is converted, so the table is never held twice."""
    names, rows = list(columns), max(map(len, columns.values()), default=0)
    arrays = each_column(lambda name: _array(name, columns.pop(name)), names, rows)
    return dict(zip(names, arrays, strict=True))


def as_frame(columns: Mapping[str, Array]) -> pd.DataFrame:
    return pd.DataFrame(columns, copy=len(columns) > _MOST_SEPARATE_COLUMNS)


def _array(name: str, column: pa.ChunkedArray) -> Array:
    """One that can be edited, where Arrow would give a read-only view of its own memory."""
    if column.null_count and (kind := _nullable_type(name, column)):
        return column.to_pandas(types_mapper={column.type: kind}.get).array
    if len(column) and (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return _taken_over(column.chunk(0) if column.num_chunks == 1 else column.combine_chunks())
    return column.to_pandas(date_as_object=False).array.copy()


def _taken_over(numbers: pa.Array) -> np.ndarray:
    """In the same memory if that can be written to, with NaN in the gaps."""
    kind, end = numbers.type.to_pandas_dtype(), numbers.offset + len(numbers)
    stored = np.frombuffer(numbers.buffers()[1], kind, end)[numbers.offset :]
    values = np.require(stored, requirements="W")
    if numbers.null_count:
        gaps = np.flatnonzero(as_mask(numbers.is_null()))
        values = values if values.dtype.kind == "f" else values.astype(np.float64)
        values[gaps] = np.nan
    return values


def _unwrapped(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.uuid():
        return pa.chunked_array([[each and str(each) for each in column.to_pylist()]], pa.string())
    storage = [chunk.storage for chunk in column.chunks]
    return simplified(name, pa.chunked_array(storage, column.type.storage_type))


def _nullable_type(name: str, column: pa.ChunkedArray) -> pd.api.extensions.ExtensionDtype | None:
    """Left to itself, pandas makes objects of booleans with gaps, and rounds long ids to floats."""
    if pa.types.is_boolean(column.type):
        return pd.BooleanDtype()
    if not pa.types.is_integer(column.type):
        return None
    largest = max(abs(end or 0) for end in pc.min_max(column).as_py().values())
    if largest > EXACT_IN_FLOAT or is_id_name(name):
        return pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
    return None
