"""Single cuts on one column read best as one tree, with a leaf for each range."""

from collections.abc import Sequence

import numpy as np

from csdt_lib.engine.features import BandFeature, Binned, Feature, NumberFeature
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.tables.columns import Floats

ValuedTree = tuple[Routes, Floats]


def merge_stumps(trees: Sequence[ValuedTree], binned: Binned) -> list[ValuedTree]:
    """The same sum with as many splits. Columns with missing values are left as they are."""
    stumps: dict[int, list[ValuedTree]] = {}
    others = []
    for routes, values in trees:
        column = int(routes.column[0])
        feature = binned.features[column]
        if len(values) == 3 and (isinstance(feature, BandFeature) or _is_complete(feature)):
            stumps.setdefault(column, []).append((routes, values))
        else:
            others.append((routes, values))
    return [*(_chain(column, group) for column, group in stumps.items()), *others]


def _is_complete(feature: Feature) -> bool:
    return isinstance(feature, NumberFeature) and feature.fill is not None


def _chain(column: int, stumps: list[ValuedTree]) -> ValuedTree:
    by_cut: dict[int, ValuedTree] = {}
    for routes, values in stumps:
        cut = int(routes.goes_left[0, 1:].sum())
        by_cut[cut] = routes, values + (by_cut[cut][1] if cut in by_cut else 0)
    ordered = [by_cut[cut] for cut in sorted(by_cut)]
    size = 2 * len(ordered) + 1
    routes = Routes(
        np.full(size, LEAF, np.int32),
        np.arange(1, size + 1, dtype=np.int32),
        np.zeros((size, ordered[0][0].goes_left.shape[1]), np.uint8),
    )
    values = np.zeros(size)
    for step, (stump, (_, low, high)) in enumerate(ordered):
        routes.column[2 * step], routes.goes_left[2 * step] = column, stump.goes_left[0]
        values[: 2 * step + 2] += low
        values[2 * step + 2 :] += high
    return routes, values
