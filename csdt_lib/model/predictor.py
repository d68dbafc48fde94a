"""A frozen model laid out for the engine: rows are binned by the model's own cuts, then routed."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.engine.binning import (
    BIN_LIMIT,
    FIRST_LEVEL_BIN,
    MISSING_BIN,
    OTHER_BIN,
    Binner,
    Bins,
)
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.engine.threads import blocks, thread_map
from csdt_lib.errors import InputError, require_columns
from csdt_lib.model.parts import Column, Split, Tree
from csdt_lib.tables.columns import Floats, level_names, numbers, positions

Result = TypeVar("Result")
_ROOM = BIN_LIMIT - FIRST_LEVEL_BIN  # for cuts or named levels, in one input
_Key = tuple[str, bool, str | None, int]


class _Input:
    """One way of reading one column: by level, or by value (for a text column, by band)."""

    def __init__(self, column: Column, by_level: bool, splits: list[Split], mixes: bool) -> None:
        self.column, self._by, self._mixes = column, splits[0].by, mixes
        self.named = sorted({level for split in splits for level in split.levels})
        cuts = self._cuts = sorted({split.cut for split in splits if split.cut is not None})
        self.edges: Floats | None = None if by_level else np.array(cuts, np.float64)
        if len(self.named) > _ROOM:
            raise InputError(f"The model names more than {_ROOM} levels of {column.name!r}.")

    def read(self, values: pd.Series) -> NDArray[Any]:
        if self.column.kind != "text":
            return numbers(values)
        codes, levels = level_names(values)
        if self.edges is None:
            bins = positions(levels, self.named, OTHER_BIN - FIRST_LEVEL_BIN) + FIRST_LEVEL_BIN
            bins[-1] = MISSING_BIN
            if self._mixes:
                bins[positions(levels, self.column.levels) < 0] = MISSING_BIN
            return bins.astype(np.uint8)[codes]
        table = self.column.table_by(self._by)
        bands = np.array([*table.bands, table.default_band], np.uint8)
        return bands[positions(levels, self.column.levels)][codes]

    def bin_of(self, value: Any) -> int:
        """What `read` and the binner make of one value. A number must be a plain one, or None."""
        if self.column.kind != "text":
            return (
                MISSING_BIN
                if value is None or value != value
                else bisect_left(self._cuts, float(value)) + 1
            )
        if (known := self._bin_of_level.get(value)) is None:
            return self._bins_of([value])[0]
        return known

    @cached_property
    def _bin_of_level(self) -> dict[str | None, int]:
        levels = [*self.column.levels, None]
        return dict(zip(levels, self._bins_of(levels), strict=True))

    def _bins_of(self, values: list[Any]) -> list[int]:
        read, out = self.read(pd.Series(values, dtype=object)), np.empty((len(values), 1), np.uint8)
        return list(Binner([self.edges]).bin_block([read], slice(None), out)[:, 0].tolist())

    def mark(self, split: Split, goes_left: Bins) -> None:
        if self.edges is None:
            goes_left[positions(list(split.levels), self.named)[:-1] + FIRST_LEVEL_BIN] = 1
        elif split.cut is not None:
            goes_left[: self.edges.searchsorted(split.cut) + 2] = 1
        goes_left[MISSING_BIN] = split.missing


class Predictor:
    def __init__(
        self, columns: Sequence[Column], trees: Sequence[Tree], mixes: bool = False
    ) -> None:
        self._columns = {column.name: column for column in columns}
        splits = [split for tree in trees for split in tree.splits]
        # An exact tree can cut a column in more places than one input has bins.
        cuts = sorted({(each.column, each.cut) for each in splits if each.cut is not None})
        self._batch = {
            cut: rank // _ROOM
            for _, own in groupby(cuts, itemgetter(0))
            for rank, cut in enumerate(own)
        }
        grouped: dict[_Key, list[Split]] = {}
        for split in splits:
            grouped.setdefault(self._key(split), []).append(split)
        self._index = {key: index for index, key in enumerate(grouped)}
        self._inputs = [
            _Input(self._columns[name], by_level, splits, mixes)
            for (name, by_level, *_), splits in grouped.items()
        ]
        self._binner = Binner([each.edges for each in self._inputs])
        self.routes = [self._routes(tree) for tree in trees]

    def map_blocks(
        self, table: pd.DataFrame, function: Callable[[slice, Bins], Result], n_jobs: int | None
    ) -> list[Result]:
        """Call `function(rows, their bins)` on blocks that fit in the processor's cache."""
        require_columns(self._columns, table.columns, "the model")
        columns = [each.read(table[each.column.name]) for each in self._inputs]

        def run(rows: slice) -> Result:
            bins = np.empty((rows.stop - rows.start, len(columns)), np.uint8)
            return function(rows, self._binner.bin_block(columns, rows, bins))

        return thread_map(run, blocks(len(table), self._binner.block_rows) or [slice(0, 0)], n_jobs)

    def bins_of_one(self, row: Mapping[str, Any]) -> Bins:
        return np.array([[each.bin_of(row[each.column.name]) for each in self._inputs]], np.uint8)

    def test_of(self, split: Split) -> tuple[int, Bins]:
        """The input that a split reads, and for each of its bins whether it goes left."""
        index, goes_left = self._index[self._key(split)], np.zeros(BIN_LIMIT, np.uint8)
        self._inputs[index].mark(split, goes_left)
        return index, goes_left

    def _key(self, split: Split) -> _Key:
        by_level = self._columns[split.column].kind == "text" and split.cut is None
        batch = 0 if split.cut is None else self._batch[split.column, split.cut]
        return split.column, by_level, split.by, batch

    def _routes(self, tree: Tree) -> Routes:
        size = len(tree.nodes)
        routes = Routes(
            np.full(size, LEAF, np.int32),
            np.zeros(size, np.int32),
            np.zeros((size, BIN_LIMIT), np.uint8),
        )
        for number, node in enumerate(tree.nodes):
            if node.split:
                routes.column[number], routes.goes_left[number] = self.test_of(node.split)
                routes.left[number] = node.split.left
        return routes
