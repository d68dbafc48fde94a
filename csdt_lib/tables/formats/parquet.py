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
    with _opened(path) as (file, names):
        rows = 0
        for table in _tables(file, names, BLOCK_ROWS):
            yield Block.typed(table, rows)
            rows += len(table)


def parquet_strips(path: Path) -> Iterator[Block]:
    """Every column with no rows; then all the rows, of a few columns at a time."""
    with _opened(path) as (file, names):
        yield Block.typed(file.schema_arrow.empty_table().select(names))
        rows = file.metadata.num_rows
        lines, width = np.arange(1, rows + 1), max(STRIP_COLUMNS, STRIP_CELLS // (rows + 1))
        for start in range(0, len(names), width):
            yield Block(pa.concat_tables(_tables(file, names[start : start + width], rows)), lines)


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


def _tables(file: ParquetFile, names: list[str], rows: int) -> Iterator[pa.Table]:
    """At least one. Arrow takes the name "a" to mean "a.b" too, so the names are picked again."""
    batches = file.iter_batches(rows, columns=names) if file.metadata.num_rows else [file.read()]
    return (pa.table(batch).select(names) for batch in batches)


def _unpacked_size(metadata: FileMetaData) -> int:
    """A repeated value takes no room in the file, so each cell counts as a byte at least."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(max(each.total_byte_size, each.num_rows * each.num_columns) for each in groups)
