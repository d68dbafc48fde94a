"""What cells look like, whatever their digits. A million numbers share a few outlines."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from csdt_lib.tables.cells import ANY_CASE, tidied
from csdt_lib.tables.spellings import MISSING

_ZERO, _ONE = np.frombuffer(b"01", np.uint8)


@dataclass(frozen=True)
class Outlines:
    """Each digit is written 1, but for a 0 that leads others or stands alone.

    >>> sorted(Outlines.of(pa.array(["20.50", " 73.29", "0.25", "$007", "n/a"])).texts)
    ['$011', '0.11', '11.11']
    """

    texts: frozenset[str]  # of the cells that have a value

    @classmethod
    def of(cls, cells: pa.Array) -> Self:
        texts = map(tidied, outline_of_each(cells).unique().drop_null().to_pylist())
        return cls(frozenset(text for text in texts if text.lower() not in MISSING))

    def all_match(self, pattern: str) -> bool:
        return all(map(re.compile(pattern, ANY_CASE).fullmatch, self.texts))

    def any_match(self, pattern: str) -> bool:
        return any(map(re.compile(pattern, ANY_CASE).fullmatch, self.texts))


def outline_of_each(cells: pa.Array) -> pa.Array:
    """This works on the bytes of all cells at once, many times faster than a pattern would."""
    cells = cells.cast(pa.large_string())
    filled, starts, data = cells.buffers()
    letters = np.frombuffer(data, np.uint8)
    is_digit = letters - _ZERO < 10
    follows_digit = np.append(False, is_digit)
    follows_digit[np.frombuffer(starts, np.int64, len(cells), 8 * cells.offset)] = False
    changes = is_digit & (follows_digit[:-1] | (letters != _ZERO))
    buffers = [filled, starts, pa.py_buffer(letters + changes * (_ONE - letters))]
    return pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)
