"""From the engine's trees over bins to trees over the table's own values."""

from collections.abc import Sequence

import numpy as np

from csdt_lib.engine.binning import FIRST_LEVEL_BIN, MISSING_BIN, OTHER_BIN, Bins
from csdt_lib.engine.features import BandFeature, Binned, NumberFeature, TextFeature
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.model.parts import Column, Node, Split, Tree
from csdt_lib.tables.columns import Floats


class Freezer:
    """Freezes the trees of one fit, then describes the columns that they use."""

    def __init__(self, binned: Binned) -> None:
        self._binned = binned
        self._fills: dict[int, float | None] = {}

    def tree(self, routes: Routes, rows: Floats, values: Floats, output: int = 0) -> Tree:
        """The nodes that the root reaches, renumbered breadth first."""
        order, nodes = [0], []
        for node in order:
            split = None
            if routes.column[node] != LEAF:
                split, swapped = self._split(
                    routes.column[node], routes.goes_left[node], len(order)
                )
                order += [routes.left[node] + swapped, routes.left[node] + (not swapped)]
            value = tuple(np.atleast_1d(values[node]).tolist())
            nodes.append(Node(rows=max(0.0, round(float(rows[node]), 3)), value=value, split=split))
        return Tree(nodes=tuple(nodes), output=output)

    def columns(self) -> tuple[Column, ...]:
        described: dict[str, Column] = {}
        for index in sorted(self._fills):  # a column's table comes after it, and replaces it
            match feature := self._binned.features[index]:
                case NumberFeature(column=name, is_flag=is_flag):
                    fill = self._fills[index]
                    column = Column(name=name, kind="flag" if is_flag else "number", fill=fill)
                case TextFeature(column=name, levels=levels):
                    column = Column(name=name, kind="text", levels=tuple(levels))
                case BandFeature(column=name, levels=levels):
                    column = Column(
                        name=name,
                        kind="text",
                        levels=tuple(levels),
                        bands=tuple(feature.bands.tolist()),
                        default_band=feature.default_band,
                    )
            described[name] = column
        return tuple(described.values())

    def _split(self, index: int, goes_left: Bins, left: int) -> tuple[Split, bool]:
        """The split, and whether its left side is the engine's right side."""
        feature, fill = self._binned.features[index], self._fill(int(index))
        sides = goes_left[: feature.n_bins].astype(bool)
        if isinstance(feature, TextFeature):
            named = sides != sides[OTHER_BIN]
            levels = _names(feature.levels, feature.named[named[FIRST_LEVEL_BIN:]].tolist())
            missing = bool(named[MISSING_BIN])
            split = Split(column=feature.column, levels=levels, missing=missing, left=left)
            return split, bool(sides[OTHER_BIN])
        last = int(sides[1:].sum())
        if last in (0, feature.n_bins - 1):
            return Split(column=feature.column, missing=True, left=left), last > 0
        if isinstance(feature, BandFeature):
            return Split(column=feature.column, cut=last, left=left), False
        cut = float(feature.edges[last - 1])
        missing = bool(sides[MISSING_BIN]) if fill is None else fill <= cut
        return Split(column=feature.column, cut=cut, missing=missing, left=left), False

    def _fill(self, index: int) -> float | None:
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
