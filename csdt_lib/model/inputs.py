"""The ways that a frozen model reads a column as bins: by cuts, by named levels, or by bands."""

from bisect import bisect_left
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.engine.binning import BIN_LIMIT, FIRST_LEVEL_BIN, MISSING_BIN, OTHER_BIN, Bins, Source
from csdt_lib.errors import InputError
from csdt_lib.model.parts import Column, Split
from csdt_lib.tables.columns import Floats, Recoded, level_name, numbers, spellings_of

ROOM = BIN_LIMIT - FIRST_LEVEL_BIN  # for cuts or named levels, in one input


class NumberInput:
    def __init__(self, column: Column, splits: list[Split]) -> None:
        self.column, self._cuts = column, _cuts_of(splits)
        self.edges: Floats | None = np.array(self._cuts, np.float64)

    def read(self, values: pd.Series) -> Source:
        return numbers(values)

    def bin_of(self, value: Any) -> int:
        """What `read` and the binner make of one plain number, or None."""
        is_missing = value is None or value != value
        return MISSING_BIN if is_missing else bisect_left(self._cuts, float(value)) + 1

    def goes_left(self, split: Split) -> Bins:
        return _up_to_the_cut(split, self._cuts)


class TextInput:
    """It looks levels up among the known ones, whose bins are followed by that of an unseen one."""

    edges = None

    def __init__(self, column: Column, known: list[str], bins: Any, missing: int) -> None:
        self.column, self._known = column, ["", *known]
        self._bins = np.append(missing, bins).astype(np.uint8)

    def read(self, values: pd.Series) -> Source:
        codes, spellings = spellings_of(values)
        found = pc.index_in(spellings, self._value_set).fill_null(-1)
        return Recoded(codes, self._bins.take(np.append(found, 0)))

    def bin_of(self, value: Any) -> int:
        return self._bin_of_level.get(level_name(value), int(self._bins[-1]))

    @cached_property
    def _value_set(self) -> pa.Array:
        return pa.array(self._known, pa.large_string())

    @cached_property
    def _bin_of_level(self) -> dict[str, int]:
        return dict(zip(self._known, self._bins.tolist(), strict=False))


class LevelInput(TextInput):
    def __init__(self, column: Column, splits: list[Split], mixes: bool) -> None:
        named = sorted({level for split in splits for level in split.levels})
        if len(named) > ROOM:
            raise InputError(f"The model names more than {ROOM} levels of {column.name!r}.")
        own = self._own_bins = {level: bin for bin, level in enumerate(named, FIRST_LEVEL_BIN)}
        # A tree that mixes takes an unseen level for missing, so it must know all the others.
        known, unseen = (list(column.levels), MISSING_BIN) if mixes else (named, OTHER_BIN)
        bins = [own.get(level, OTHER_BIN) for level in known]
        super().__init__(column, known, [*bins, unseen], MISSING_BIN)

    def goes_left(self, split: Split) -> Bins:
        flags = np.zeros(BIN_LIMIT, np.uint8)
        flags[[self._own_bins[level] for level in split.levels]] = 1
        flags[MISSING_BIN] = split.missing
        return flags


class BandInput(TextInput):
    def __init__(self, column: Column, splits: list[Split]) -> None:
        table, self._cuts = column.table_by(splits[0].by), _cuts_of(splits)
        bins = np.searchsorted(self._cuts, [*table.bands, table.default_band]) + 1
        super().__init__(column, list(column.levels), bins, int(bins[-1]))

    def goes_left(self, split: Split) -> Bins:
        return _up_to_the_cut(split, self._cuts)


def input_for(
    column: Column, splits: list[Split], mixes: bool
) -> NumberInput | LevelInput | BandInput:
    """The splits must all read the column in the same way."""
    if column.kind != "text":
        return NumberInput(column, splits)
    return LevelInput(column, splits, mixes) if splits[0].cut is None else BandInput(column, splits)


def _cuts_of(splits: list[Split]) -> list[float]:
    return sorted({split.cut for split in splits if split.cut is not None})


def _up_to_the_cut(split: Split, cuts: list[float]) -> Bins:
    flags = np.zeros(BIN_LIMIT, np.uint8)
    if split.cut is not None:
        flags[: bisect_left(cuts, split.cut) + 2] = 1
    flags[MISSING_BIN] = split.missing
    return flags
