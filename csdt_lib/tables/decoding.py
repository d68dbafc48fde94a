"""Turn a text file, compressed or not and in any usual encoding, into UTF-8."""

import bz2
import gzip
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import charset_normalizer
import pyarrow as pa

from csdt_lib.errors import InputError

# A table holds too little prose to tell one 8-bit code page from another, so there is only one.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_UNPACKING_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
)


def _unzip(packed: bytes) -> bytes:
    with zipfile.ZipFile(BytesIO(packed)) as archive:
        files = [name for name in archive.namelist() if not name.endswith("/")]
        files = [name for name in files if not name.startswith("__MACOSX/")]
        if len(files) != 1:
            raise ValueError(f"it holds {len(files)} files, not one")
        return archive.read(files[0])


def _unzstd(packed: bytes) -> bytes:
    return bytes(pa.input_stream(pa.py_buffer(packed), compression="zstd").read())


UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
    ".zst": _unzstd,
    ".zip": _unzip,
}


def read_utf8(path: Path) -> bytes:
    """The file's text in UTF-8, with no byte-order mark, and accents and spaces spelt one way."""
    data = path.read_bytes()
    if unpack := UNPACKERS.get(path.suffix.lower()):
        try:
            data = unpack(data)
        except _UNPACKING_ERRORS as error:
            raise InputError(f"The file cannot be unpacked: {error}.") from error
    if data.isascii() and b"\0" not in data:
        return data
    text = _decoded(data).lstrip("\N{BYTE ORDER MARK}").replace("\N{NO-BREAK SPACE}", " ")
    return unicodedata.normalize("NFC", text).encode()


def _decoded(data: bytes) -> str:
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode()
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
    if match is None or "\0" in (text := str(match)) or "\n" not in text.replace("\r", "\n"):
        raise InputError(
            "The file is not text in UTF-8, UTF-16 or Windows-1252: it has NUL or other stray "
            "bytes. If it is not damaged or in another format, save it again as CSV in UTF-8."
        )
    return text
