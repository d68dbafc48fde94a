"""Leaf values that only rise, or only fall, with a column."""

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import MISSING_BIN
from csdt_lib.engine.routing import Routes
from csdt_lib.engine.splitting import Layout
from csdt_lib.tables.columns import Floats


def made_monotone(routes: Routes, values: Floats, weights: Floats, layout: Layout) -> Floats:
    """The nearest values with no leaf on a split's low side above a leaf on its high side.

    Choosing splits that point the right way is not enough, as later splits can undo them.
    The weighted mean of the leaves stays as it was.
    """
    values = values.copy()
    below = {node: np.array([node]) for node in range(len(values))}
    for node in reversed(routes.splits):
        sides = below[routes.left[node]], below[routes.left[node] + 1]
        below[node] = np.concatenate(sides)
        column = routes.column[node]
        if layout.direction[column] and is_cut(routes.goes_left[node], layout, column):
            low, high = sides if layout.direction[column] > 0 else reversed(sides)
            _pool(low, high, values, weights)
    return values


def is_cut(goes_left: NDArray[np.uint8], layout: Layout, column: int) -> bool:
    """False for "is missing", which sends every value the same way."""
    n_bins = layout.offsets[column + 1] - layout.offsets[column]
    return bool(goes_left[MISSING_BIN + 1] != goes_left[n_bins - 1])


def _pool(low: NDArray[np.intp], high: NDArray[np.intp], values: Floats, weights: Floats) -> None:
    """Meet at the level where what the low side gives up equals what the high side gains."""
    if values[low].max() <= values[high].min():
        return
    levels = np.sort(np.concatenate([values[low], values[high]]))[:, None]
    mass = np.maximum(weights, 1e-12)
    raised = (levels - values[high]).clip(0) @ mass[high]
    lowered = (values[low] - levels).clip(0) @ mass[low]
    level = np.interp(0, raised - lowered, levels[:, 0])
    values[low], values[high] = values[low].clip(max=level), values[high].clip(min=level)
