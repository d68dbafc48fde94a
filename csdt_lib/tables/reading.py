"""Read a table from a file of any format that people bring, whole or in batches."""

import csv
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import BLOCK_ROWS, Block, joined
from csdt_lib.tables.files import TableFile
from csdt_lib.tables.names import matching_names
from csdt_lib.tables.spellings import NO_HINTS, Hints, Spelling
from csdt_lib.tables.values.interpreting import Interpreter
from csdt_lib.tables.values.stored_types import Array, as_frame, for_pandas

Columns = Mapping[str, Spelling]
Where = str | os.PathLike[str]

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
    read = list(_arrays(path, columns, hints))
    spellings = {name: spelling for name, _, spelling in read if spelling}
    return as_frame({name: array for name, array, _ in read}), spellings


def read_columns(
    path: Where, columns: Columns | None = None, *, hints: Hints = NO_HINTS
) -> Iterator[tuple[pd.Series, Spelling | None]]:
    """Each column and, unless it is empty, its spelling. No copy of it stays behind."""
    for name, array, spelling in _arrays(path, columns, hints):
        yield pd.Series(array, name=name, copy=False), spelling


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
    with _opened(path, columns, hints) as file:
        first = next(blocks := _in_batches(file.blocks()))
        interpreter, rows = file.interpreter(first, infers=False), 0
        for block in chain([first], blocks):
            names = list(filter(wanted, block.table.column_names))
            typed = interpreter.typed(replace(block, table=block.table.select(names)))
            frame = as_frame(for_pandas(typed)).reindex(range(len(block.lines)))
            yield frame.set_axis(range(rows, rows := rows + len(block.lines)))


def from_frame(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Rows from elsewhere, such as a database, under the names and of the kinds of `columns`."""
    frame = frame.rename(columns=matching_names(frame.columns, columns))
    table = pa.table({str(name): _from_pandas(column) for name, column in frame.items()})
    typed = Interpreter(columns, NO_HINTS, infers=False).typed(Block.typed(table))
    return as_frame(for_pandas(typed)).set_axis(frame.index).copy()  # Arrow shares its numbers


def _arrays(
    path: Where, columns: Columns | None, hints: Hints
) -> Iterator[tuple[str, Array, Spelling | None]]:
    with _opened(path, columns, hints) as file:
        interpreter, strips = file.strips()
        for arrays in map(for_pandas, map(interpreter.typed, strips)):
            for name in list(arrays):
                spelling = interpreter.spellings.get(name)
                if spelling and spelling.kind == "text":
                    spelling = spelling.model_copy(update={"encoding": file.decoder.code_page})
                yield name, arrays.pop(name), spelling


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
def _opened(where: Where, columns: Columns | None, hints: Hints) -> Iterator[TableFile]:
    """Whatever goes wrong with the file, the message names it."""
    path = Path(where).expanduser()
    try:
        yield TableFile(path, columns or {}, hints)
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
