"""What C5.0's files share: comments after a bar, and a backslash before a special character."""

import re
from pathlib import Path

from csdt_lib.tables.formats.decoding import Decoder

# An escaped character hides behind one that no text holds, until the text has been split.
_STAND_INS = {sign: chr(0xFDD0 + index) for index, sign in enumerate("\\,:.|?")}
_RESTORED = str.maketrans({stand_in: sign for sign, stand_in in _STAND_INS.items()})
_ESCAPE = re.compile(r"\\(.)")
_COMMENT = re.compile(r"\|.*")


def lines_of(piece: bytes) -> list[str]:
    """The lines without their comments, and with escaped characters hidden."""
    text = b"\n".join(piece.splitlines()).decode()
    hidden = _ESCAPE.sub(lambda escape: _STAND_INS.get(escape[1], escape[1]), text)
    return _COMMENT.sub("", hidden).split("\n")


def read_lines(path: Path, encoding: str | None) -> list[str]:
    return [line for piece in Decoder(encoding).pieces(path) for line in lines_of(piece)]


def word(text: str) -> str:
    """A name or value as it was meant: runs of spaces are one, and escapes are restored."""
    return " ".join(text.split()).translate(_RESTORED)
