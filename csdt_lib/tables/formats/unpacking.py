"""The bytes of a file, which may be compressed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from csdt_lib.errors import InputError
from csdt_lib.tables.limits import require_modest_unpacking

CHUNK_BYTES = 4 << 20

_ERRORS = (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def _unzip(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    files = [name for name in archive.namelist() if not name.endswith("/")]
    files = [name for name in files if not name.startswith("__MACOSX/")]
    if len(files) != 1:
        raise zipfile.BadZipFile(f"it holds {len(files)} files, not one")
    return archive.open(files[0])


UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.input_stream(file, compression="zstd"),
    ".zip": _unzip,
}


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        if not (unpack := UNPACKERS.get(path.suffix.lower())):
            yield from _chunks(file)
            return
        size = 0
        try:
            for chunk in _chunks(unpack(file)):
                size += len(chunk)
                require_modest_unpacking(file.tell(), size)
                yield chunk
        except _ERRORS as error:
            raise InputError(f"The file cannot be unpacked: {error}.") from error


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK_BYTES), b"")
