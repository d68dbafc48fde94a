"""Read Parquet, some rows or some columns at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow.parquet import FileMetaData, ParquetFile

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import BLOCK_ROWS, Block
from csdt_lib.tables.limits import require_modest_unpacking
from csdt_lib.tables.names import require_good_names

STRIP_CELLS = 8_000_000
STRIP_COLUMNS = 2  # at least, for two threads; more would raise the peak on the longest tables

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_BUFFER_BYTES = 1 << 20


def parquet_blocks(path: Path) -> Iterator[Block]:
    """At least one."""
    with _opened(path) as (file, names):
        has_rows, rows = file.metadata.num_rows > 0, 0
        for batch in file.iter_batches(BLOCK_ROWS, columns=names) if has_rows else [file.read()]:
            yield Block.typed(pa.table(batch).select(names), rows)
            rows += len(batch)


def parquet_strips(path: Path) -> Iterator[Block]:
    """Every column with no rows; then all the rows, of a few columns at a time."""
    with _opened(path) as (file, names):
        yield Block.typed(pa.Table.from_batches([], file.schema_arrow).select(names))
        rows = file.metadata.num_rows
        lines, width = np.arange(1, rows + 1), max(STRIP_COLUMNS, STRIP_CELLS // (rows + 1))
        for start in range(0, len(names), width):
            some = names[start : start + width]
            yield Block(file.read(some).select(some), lines)  # Arrow takes "a" to mean "a.b" too


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ParquetFile, list[str]]]:
    path.open("rb").close()  # Python's errors name their cause better than Arrow's
    try:
        with pa.OSFile(str(path)) as opened:  # an open file, since Arrow takes some paths for URLs
            file = ParquetFile(
                opened, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
            )
            require_good_names(names := file.schema_arrow.names)
            require_modest_unpacking(opened.size(), _unpacked_size(file.metadata))
            yield file, [name for name in names if not _PANDAS_INDEX.fullmatch(name)]
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError("The file is damaged, or is not Parquet.") from error


def _unpacked_size(metadata: FileMetaData) -> int:
    """A repeated value takes no room in the file, so each cell counts as a byte at least."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(max(each.total_byte_size, each.num_rows * each.num_columns) for each in groups)
