"""`origin.json`: what a model learnt from, so that a later trial can keep clear of those rows."""

import zlib
from datetime import date, datetime
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from csdt_lib.tables.columns import Flags, is_text, level_names, numbers
from csdt_lib.tables.mapped import release_pages

MAX_FINGERPRINTS = 100_000
_STORED = np.dtype("<u4")


class Fingerprints(BaseModel):
    """A 32-bit hash of each row, from which no row can be had back.

    A large table keeps only the lowest; of rows that hash above `highest`, nothing is known.
    """

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    highest: int
    hashes: bytes

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        hashes = np.sort(row_hashes(table))  # `np.unique` would be far slower on millions
        hashes = hashes[np.append(True, hashes[1:] != hashes[:-1])]
        highest = hashes[MAX_FINGERPRINTS - 1] if len(hashes) > MAX_FINGERPRINTS else 2**32 - 1
        return cls(highest=int(highest), hashes=hashes[:MAX_FINGERPRINTS].astype(_STORED).tobytes())

    def surely_new(self, table: pd.DataFrame) -> Flags:
        hashes = row_hashes(table)
        return (hashes <= self.highest) & ~np.isin(hashes, np.frombuffer(self.hashes, _STORED))


class Origin(BaseModel):
    format_version: Literal[1] = 1
    as_of: date
    files: dict[str, str]
    """The SHA-256 of each file that was read."""
    rows: int
    positives: int
    columns: tuple[str, ...]
    """Those that the recipe could learn from."""
    recipe: dict[str, Any]
    until: datetime | None
    """The time of the newest row, if rows have times."""
    fingerprints: Fingerprints
    """Of the rows, over `columns`."""


def row_hashes(table: pd.DataFrame) -> NDArray[np.uint32]:
    """The same for a row whether it came from CSV or Parquet, as integers or as floats.

    Stored runs depend on these very values, so they are ours and not a library's.
    """
    hashes = np.zeros(len(table), np.uint64)
    for _, column in table.items():
        hashes += _words(column)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
        release_pages()
    return (hashes >> np.uint64(32)).astype(np.uint32)


def _words(column: pd.Series) -> NDArray[np.uint32]:
    if is_text(column):
        codes, levels = level_names(column)
        return np.array([*(zlib.crc32(level.encode()) for level in levels), 1], np.uint32)[codes]
    with np.errstate(over="ignore"):
        values = numbers(column).astype(np.float32) + np.float32(0)  # -0 becomes 0
    return np.where(np.isnan(values), np.uint32(1), values.view(np.uint32))
