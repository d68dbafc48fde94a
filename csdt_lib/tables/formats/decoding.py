"""Turn a text file, compressed or not and in any usual encoding, into pieces of UTF-8."""

import bz2
import codecs
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from csdt_lib.errors import InputError
from csdt_lib.tables.limits import MAX_LINE_BYTES, require_modest_unpacking

PIECE_BYTES = 4 << 20

_UNPACKING_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
)
_NOT_TEXT = (
    "The file is not text in {}: it has NUL or other stray bytes. If it is not damaged or in "
    "another format, name its encoding with --encoding, or save it again in UTF-8."
)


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


def text_pieces(path: Path, encoding: str | None, usual: str | None = None) -> Iterator[bytes]:
    """The file in UTF-8 without a byte-order mark, in pieces of whole lines.

    Unless an `encoding` is given, a file that is not Unicode is in the `usual` one.
    """
    rest = b""
    chunks = filter(None, _in_utf8(_unpacked(path), encoding, usual or "cp1252"))
    for chunk, following in pairwise(chain(chunks, [b""])):
        # A last CR may be the first half of a line end.
        end = (chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1) if following else len(chunk)
        if end:
            yield b"".join([rest, memoryview(chunk)[:end]])
        rest = chunk[end:] if end else rest + chunk
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(f"A line is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")


def _unpacked(path: Path) -> Iterator[bytes]:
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
        except _UNPACKING_ERRORS as error:
            raise InputError(f"The file cannot be unpacked: {error}.") from error


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(PIECE_BYTES), b"")


def _in_utf8(chunks: Iterator[bytes], encoding: str | None, usual: str) -> Iterator[bytes]:
    """ASCII is the same in every encoding that can be told, so it passes as it is."""
    for chunk in chunks:
        if encoding or not chunk.isascii() or b"\0" in chunk:
            break
        yield chunk
    else:
        return
    encoding = encoding or _encoding_of(chunk, usual)
    try:
        for text in codecs.iterdecode(chain([chunk], chunks), encoding):
            if "\0" in text:
                raise InputError(_NOT_TEXT.format(encoding))
            yield text.removeprefix("\N{BYTE ORDER MARK}").encode()
    except UnicodeError as error:
        raise InputError(_NOT_TEXT.format(encoding)) from error


def _encoding_of(chunk: bytes, usual: str) -> str:
    """A table holds too little prose to tell one 8-bit code page from another, or from UTF-8."""
    import charset_normalizer

    if b"\0" in chunk:
        candidates = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
        match = charset_normalizer.from_bytes(chunk, cp_isolation=candidates).best()
        if match is None or not {"\n", "\r"} & set(str(match)):
            raise InputError(_NOT_TEXT.format("UTF-8, UTF-16 or Windows-1252"))
        return match.encoding
    with suppress(UnicodeDecodeError):
        codecs.utf_8_decode(chunk)  # which lets the last character be cut short
        return "utf-8"
    return usual
