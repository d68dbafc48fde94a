"""Tables kept on disk and mapped into memory, so that a large one is never held twice."""

import mmap
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakSet

import numpy as np
import pandas as pd
import pyarrow as pa

from csdt_lib.tables.columns import Integers, is_text

_MANY_ROWS = 500_000
_WORTH_RELEASING = 256 << 20  # bytes

_large_mappings: WeakSet[mmap.mmap] = WeakSet()
_mappings_lock = Lock()


def save_columns(path: Path, columns: Iterable[pd.Series]) -> None:
    """One Arrow stream for each column, so that only one need be in memory at a time."""
    with path.open("wb") as file:
        for column in map(_as_arrow, columns):
            with pa.ipc.new_stream(file, column.schema) as stream:
                stream.write_table(column)
            release_freed(len(column))


def map_table(path: Path) -> pd.DataFrame:
    """What `save_columns` wrote. Numbers take no memory until they are read, and are read-only."""
    with path.open("rb") as file:
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if len(mapping) >= _WORTH_RELEASING:
        with _mappings_lock:
            _large_mappings.add(mapping)
    streams, columns = pa.BufferReader(pa.py_buffer(mapping)), {}
    while streams.tell() < len(mapping):
        column = pa.ipc.open_stream(streams).read_all()
        columns[column.column_names[0]] = _from_arrow(column)
    return pd.DataFrame(columns, copy=False)


def release_pages() -> None:
    """Give back the memory of every large mapped table. A page returns when it is next read."""
    with _mappings_lock:
        for mapping in _large_mappings:
            mapping.madvise(mmap.MADV_DONTNEED)


def release_freed(rows: int) -> None:
    """After work on a long column, Arrow's allocator and C's would keep hundreds of megabytes."""
    if rows > _MANY_ROWS:
        pa.default_memory_pool().release_unused()
        pa.system_memory_pool().release_unused()


def take_rows(table: pd.DataFrame, rows: Integers) -> pd.DataFrame:
    """As `table.take`, but a run of rows is a view, and a mapped table makes way for its copy."""
    if _is_run(rows):
        return table.iloc[rows[0] : rows[-1] + 1]
    if not _large_mappings:
        return table.take(rows)
    columns = {column.name: column for column in columns_taken(table, rows)}
    is_numbered = table.index.equals(pd.RangeIndex(len(table)))
    index = pd.Index(rows, dtype="int64", copy=False) if is_numbered else table.index[rows]
    return pd.DataFrame(columns, pd.RangeIndex(len(rows)), copy=False).set_axis(index)


def columns_taken(table: pd.DataFrame, rows: Integers) -> Iterator[pd.Series]:
    for name, column in table.items():
        yield pd.Series(column.array.take(rows), name=name, dtype=column.dtype, copy=False)
        release_pages()
        release_freed(len(rows))


def _is_run(rows: Integers) -> bool:
    """Whether the positions count up one by one."""
    if not len(rows) or rows[-1] - rows[0] != len(rows) - 1:
        return False
    return bool((rows[1:] > rows[:-1]).all())


def compact(column: pd.Series) -> pd.Series:
    """Text as a category, unless most of its values differ. It is smaller, and quicker to count."""
    head = column.head(_MANY_ROWS)
    repeats = is_text(column) and 2 * head.nunique() <= len(head)
    return column.astype("category") if repeats else column


def _as_arrow(column: pd.Series) -> pa.Table:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pa.table({column.name: column.to_numpy()})  # as nulls, NaNs would force a copy
    return pa.Table.from_pandas(compact(column).to_frame(), preserve_index=False)


def _from_arrow(column: pa.Table) -> Any:
    if column.schema.pandas_metadata is None:
        return column[0].to_numpy()
    return column.to_pandas(split_blocks=True).iloc[:, 0]
