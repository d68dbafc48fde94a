"""Turn the bytes of a text file into pieces of UTF-8."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

from csdt_lib.errors import InputError
from csdt_lib.tables.formats.unpacking import chunks_of
from csdt_lib.tables.limits import MAX_LINE_BYTES

# A table holds too little prose to tell code pages apart: offered more, chardet takes "Café" for
# Cyrillic or Polish.
_USUAL = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@dataclass
class Decoder:
    """Unless an encoding is `stated`, a file is in Unicode or in a `code_page`.

    That is Windows-1252, or the one in which the training file was read.
    """

    stated: str | None = None
    code_page: str | None = None

    def pieces(self, path: Path) -> Iterator[bytes]:
        """The file without a byte-order mark, in pieces of whole lines."""
        rest, chunks = b"", filter(None, self._in_utf8(chunks_of(path)))
        for chunk, more in pairwise(chain(chunks, [b""])):
            # A last CR may be the first half of a line end.
            end = (chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1) if more else len(chunk)
            if end:
                yield b"".join([rest, memoryview(chunk)[:end]])
            rest = chunk[end:] if end else rest + chunk
            if len(rest) > MAX_LINE_BYTES:
                raise InputError(f"A line is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")

    def _in_utf8(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            if not self.stated and _is_ascii(chunk):  # which needs no decoding
                yield chunk
                continue
            chunk += next(chunks, b"")  # lest the only accent be cut in two
            yield from _recoded(chain([chunk], chunks), self._encoding_of(chunk))

    def _encoding_of(self, chunk: bytes) -> str:
        encoding = self.stated or _detected(chunk)
        if codecs.lookup(encoding).name.startswith("utf"):
            return encoding
        self.code_page = self.stated or self.code_page or encoding
        return self.code_page


def _is_ascii(text: bytes) -> bool:
    return text.isascii() and b"\0" not in text


def _detected(chunk: bytes) -> str:
    import chardet  # most files are ASCII, and do without it

    found = chardet.detect(
        chunk, max_bytes=len(chunk), include_encodings=_USUAL, compat_names=False
    )
    if found["encoding"] is None:
        raise _not_text("any usual encoding")
    return found["encoding"]


def _recoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding):
            if "\0" in text:
                raise _not_text(encoding)
            yield text.removeprefix("\N{BYTE ORDER MARK}").encode()
    except UnicodeError as error:
        raise _not_text(encoding) from error


def _not_text(encoding: str) -> InputError:
    return InputError(
        f"The file is not text in {encoding}: it has NUL or other stray bytes. If it is not "
        "damaged or in another format, name its encoding with --encoding, or save it in UTF-8."
    )
