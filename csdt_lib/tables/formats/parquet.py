"""Read Parquet."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import BLOCK_ROWS, Block
from csdt_lib.tables.limits import require_modest_unpacking
from csdt_lib.tables.names import require_good_names

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_BUFFER_BYTES = 1 << 20


def parquet_blocks(path: Path) -> Iterator[Block]:
    with path.open("rb") as opened:  # an open file, since Arrow takes some paths for URLs
        try:
            file = pyarrow.parquet.ParquetFile(
                opened, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
            )
            require_good_names(file.schema_arrow.names)
            require_modest_unpacking(path.stat().st_size, _unpacked_size(file.metadata))
            yield from _blocks(file)
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise InputError("The file is damaged, or is not Parquet.") from error


def _blocks(file: pyarrow.parquet.ParquetFile) -> Iterator[Block]:
    names = [name for name in file.schema_arrow.names if not _PANDAS_INDEX.fullmatch(name)]
    batches = file.iter_batches(BLOCK_ROWS) if file.metadata.num_rows else [file.read()]
    rows = 0
    for batch in batches:
        yield Block.typed(pa.table(batch).select(names).replace_schema_metadata(), rows)
        rows += len(batch)


def _unpacked_size(metadata: pyarrow.parquet.FileMetaData) -> int:
    """A repeated value takes no room in the file, so each cell counts as a byte at least."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(max(each.total_byte_size, each.num_rows * each.num_columns) for each in groups)
