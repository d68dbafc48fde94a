"""From the engine's trees over bins to trees over the table's own values."""

from typing import Any, Literal

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT, FIRST_LEVEL_BIN, MISSING_BIN, OTHER_BIN
from csdt_lib.engine.features import BandFeature, Binned, NumberFeature, TextFeature
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.model.parts import Column, Table, Tree
from csdt_lib.tables.columns import Floats

_Test = tuple[dict[str, Any], bool]  # a split's fields, and whether its left is the engine's right


class Freezer:
    """Freezes the trees of one fit, then describes the columns that they use."""

    def __init__(self, binned: Binned) -> None:
        self._binned = binned
        self._fills: dict[int, float | None] = {}
        self._tests: dict[tuple[int, bytes], _Test] = {}

    def tree(self, routes: Routes, rows: Floats | None, values: Floats, output: int = 0) -> Tree:
        """The nodes are renumbered breadth first."""
        columns, lefts = routes.column.tolist(), routes.left.tolist()
        counts = [0] * len(lefts) if rows is None else rows.clip(0).round(3).tolist()
        listed, flags = values.reshape(len(lefts), -1).tolist(), routes.goes_left.tobytes()
        order, nodes = [0], []
        for node in order:
            split = None
            if columns[node] != LEAF:
                key = columns[node], flags[node * BIN_LIMIT : (node + 1) * BIN_LIMIT]
                if key not in self._tests:
                    self._tests[key] = self._test(*key)
                fields, swapped = self._tests[key]
                split = {**fields, "left": len(order)}
                order += [lefts[node] + swapped, lefts[node] + (not swapped)]
            nodes.append({"rows": counts[node], "value": listed[node], "split": split})
        return Tree.model_validate({"nodes": nodes, "output": output})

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

    def _test(self, index: int, goes_left: bytes) -> _Test:
        feature, fill = self._binned.features[index], self._use(index)
        sides, column = goes_left[: feature.n_bins], {"column": feature.column}
        if isinstance(feature, TextFeature):
            named = np.frombuffer(sides, np.uint8) != sides[OTHER_BIN]
            levels = [feature.levels[k] for k in feature.named[named[FIRST_LEVEL_BIN:]].tolist()]
            fields = {"levels": levels, "missing": bool(named[MISSING_BIN])}
            return column | fields, bool(sides[OTHER_BIN])
        last = sides.count(1, MISSING_BIN + 1)
        if last in (0, feature.n_bins - 1):
            return column | {"missing": True}, last > 0
        if isinstance(feature, BandFeature):
            return column | {"cut": last, "by": feature.by}, False
        cut = float(feature.edges[last - 1])
        missing = bool(sides[MISSING_BIN]) if fill is None else fill <= cut
        return column | {"cut": cut, "missing": missing}, False

    def _use(self, index: int) -> float | None:
        """Note that a feature is tested, and return what its missing values count as."""
        # One stated stand-in keeps "or missing" out of every rule on a complete column.
        return self._fills.setdefault(index, getattr(self._binned.features[index], "fill", None))
