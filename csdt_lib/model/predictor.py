"""A frozen model laid out for the engine: rows are binned by the model's own cuts, then routed."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, Binner, Bins
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.engine.threads import Workers, blocks
from csdt_lib.errors import require_columns
from csdt_lib.model.inputs import ROOM, input_for
from csdt_lib.model.parts import Column, Split, Tree

_Key = tuple[str, bool, str | None, int]


class Predictor:
    def __init__(
        self, columns: Sequence[Column], trees: Sequence[Tree], mixes: bool = False
    ) -> None:
        self._columns = {column.name: column for column in columns}
        splits = [split for tree in trees for split in tree.splits]
        # An exact tree can cut a column in more places than one input has bins.
        cuts = sorted({(each.column, each.cut) for each in splits if each.cut is not None})
        self._batch = {
            cut: rank // ROOM
            for _, own in groupby(cuts, itemgetter(0))
            for rank, cut in enumerate(own)
        }
        grouped: dict[_Key, list[Split]] = {}
        for split in splits:
            grouped.setdefault(self._key(split), []).append(split)
        self._index = {key: index for index, key in enumerate(grouped)}
        self._inputs = [
            input_for(self._columns[name], splits, mixes) for (name, *_), splits in grouped.items()
        ]
        self._tests: dict[tuple[Any, ...], tuple[int, Bins]] = {}
        self._binner = Binner([each.edges for each in self._inputs])
        self.routes = [self._routes(tree) for tree in trees]

    def by_blocks(
        self,
        table: pd.DataFrame,
        function: Callable[[slice, Bins], NDArray[Any]],
        n_jobs: int | None = None,
    ) -> NDArray[Any]:
        """What `function(rows, their bins)` gives for each row, on blocks that fit in the cache."""
        require_columns(self._columns, table.columns, "the model")
        parts = blocks(len(table), self._binner.block_rows)
        given = [(each, table[each.column.name]) for each in self._inputs]

        def answer(rows: slice) -> NDArray[Any]:
            bins = np.empty((rows.stop - rows.start, len(columns)), np.uint8, order="F")
            return function(rows, self._binner.bin_block(columns, rows, bins))

        def fill(rows: slice) -> None:
            answers[rows] = answer(rows)

        with Workers(n_jobs if len(parts) > 1 else 1) as workers:
            columns = workers.map(lambda pair: pair[0].read(pair[1]), given)
            if len(parts) == 1:
                return answer(parts[0])
            of_none = answer(slice(0, 0))
            answers = np.empty((len(table), *of_none.shape[1:]), of_none.dtype)
            workers.map(fill, parts)
        return answers

    def bins_of_one(self, row: Mapping[str, Any]) -> Bins:
        return np.array([[each.bin_of(row[each.column.name]) for each in self._inputs]], np.uint8)

    def test_of(self, split: Split) -> tuple[int, Bins]:
        """The input that a split reads, and for each of its bins whether it goes left."""
        test = split.column, split.cut, split.by, split.levels, split.missing
        if test not in self._tests:
            index = self._index[self._key(split)]
            self._tests[test] = index, self._inputs[index].goes_left(split)
        return self._tests[test]

    def _key(self, split: Split) -> _Key:
        by_level = self._columns[split.column].kind == "text" and split.cut is None
        batch = 0 if split.cut is None else self._batch[split.column, split.cut]
        return split.column, by_level, split.by, batch

    def _routes(self, tree: Tree) -> Routes:
        splits, leaf = [node.split for node in tree.nodes], (LEAF, np.zeros(BIN_LIMIT, np.uint8))
        columns, flags = zip(*(self.test_of(s) if s else leaf for s in splits), strict=True)
        lefts = [split.left if split else 0 for split in splits]
        return Routes(np.array(columns, np.int32), np.array(lefts, np.int32), np.array(flags))
