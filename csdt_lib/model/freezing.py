"""From the engine's trees over bins to trees over the table's own values."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from csdt_lib.engine.binning import FIRST_LEVEL_BIN, MISSING_BIN, OTHER_BIN, Bins
from csdt_lib.engine.features import BandFeature, Binned, NumberFeature, TextFeature
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.model.parts import Column, Node, Split, Table, Tree
from csdt_lib.tables.columns import Floats


class Freezer:
    """Freezes the trees of one fit, then describes the columns that they use."""

    def __init__(self, binned: Binned) -> None:
        self._binned = binned
        self._fills: dict[int, float | None] = {}

    def tree(self, routes: Routes, rows: Floats | None, values: Floats, output: int = 0) -> Tree:
        """The nodes are renumbered breadth first."""
        columns, lefts = routes.column.tolist(), routes.left.tolist()
        counts = [0] * len(lefts) if rows is None else rows.clip(0).round(3).tolist()
        listed = values.reshape(len(lefts), -1).tolist()
        order, nodes = [0], []
        for node in order:
            split = None
            if columns[node] != LEAF:
                split, swapped = self._split(columns[node], routes.goes_left[node], len(order))
                order += [lefts[node] + swapped, lefts[node] + (not swapped)]
            nodes.append(Node(rows=counts[node], value=listed[node], split=split))
        return Tree(nodes=tuple(nodes), output=output)

    def columns(self) -> tuple[Column, ...]:
        described: dict[str, Column] = {}
        for index in sorted(self._fills):
            feature = self._binned.features[index]
            name = feature.column
            if isinstance(feature, NumberFeature):
                kind: Literal["flag", "number"] = "flag" if feature.is_flag else "number"
                described[name] = Column(name=name, kind=kind, fill=self._fills[index])
                continue
            tables = described[name].tables if name in described else ()
            if isinstance(feature, BandFeature):
                bands = tuple(feature.bands.tolist())
                tables += (Table(by=feature.by, bands=bands, default_band=feature.default_band),)
            levels = tuple(feature.levels)
            described[name] = Column(name=name, kind="text", levels=levels, tables=tables)
        return tuple(described.values())

    def _split(self, index: int, goes_left: Bins, left: int) -> tuple[Split, bool]:
        """The split, and whether its left side is the engine's right side."""
        feature, fill = self._binned.features[index], self._use(index)
        sides = goes_left[: feature.n_bins]
        if isinstance(feature, TextFeature):
            named = sides != sides[OTHER_BIN]
            levels = _names(feature.levels, feature.named[named[FIRST_LEVEL_BIN:]].tolist())
            missing = bool(named[MISSING_BIN])
            split = Split(column=feature.column, levels=levels, missing=missing, left=left)
            return split, bool(sides[OTHER_BIN])
        last = int(np.count_nonzero(sides[1:]))
        if last in (0, feature.n_bins - 1):
            return Split(column=feature.column, missing=True, left=left), last > 0
        if isinstance(feature, BandFeature):
            return Split(column=feature.column, cut=last, by=feature.by, left=left), False
        cut = float(feature.edges[last - 1])
        missing = bool(sides[MISSING_BIN]) if fill is None else fill <= cut
        return Split(column=feature.column, cut=cut, missing=missing, left=left), False

    def _use(self, index: int) -> float | None:
        """Note that a feature is tested, and return what its missing values count as."""
        # One stated stand-in keeps "or missing" out of every rule on a complete column.
        if index not in self._fills:
            feature = self._binned.features[index]
            complete = self._binned.bins[:, index].min() != MISSING_BIN
            self._fills[index] = (
                feature.typical if complete and isinstance(feature, NumberFeature) else None
            )
        return self._fills[index]


def _names(levels: Sequence[str], chosen: list[int]) -> tuple[str, ...]:
    return tuple(levels[level] for level in chosen)
