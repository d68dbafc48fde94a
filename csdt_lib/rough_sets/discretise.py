"""Turn training rows into a decision table: a few small whole numbers per column."""

import math
from collections.abc import Callable
from heapq import heappop, heappush
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.errors import InputError
from csdt_lib.rough_sets.measures import summed_entropy
from csdt_lib.settings.preparation import BINS, MAX_BINS, Discretiser
from csdt_lib.tables.columns import Integers, kind_of, level_names, numbers

MISSING = 0

Values = NDArray[Any]


def discretise(
    table: pd.DataFrame, classes: Integers, method: Discretiser = "frequency", bins: int = BINS
) -> NDArray[np.uint8]:
    """One line of codes per column. Missing is a level, and raw times tell nothing apart."""
    if method not in CUTTERS:
        raise InputError(f"The discretiser must be one of {list(CUTTERS)}, not {method!r}.")
    if bins not in range(2, MAX_BINS + 1):
        raise InputError(f"bins must be a whole number from 2 to {MAX_BINS}, not {bins!r}.")
    codes = np.full(table.shape[::-1], MISSING, np.uint8)
    for line, (_, column) in zip(codes, table.items(), strict=True):
        match kind_of(column):
            case "text":
                line[:] = _levels(column)
            case "number" | "flag":
                values = numbers(column)
                known = ~np.isnan(values)
                rows = slice(None) if known.all() else known
                line += known
                for cut in CUTTERS[method](values[rows], classes[rows], bins):
                    line += values > cut
    return codes


def _levels(column: pd.Series) -> NDArray[np.intp]:
    """The commonest levels keep their own codes, and the rest share the last."""
    codes, names = level_names(column)
    known = codes >= 0
    by_count = np.argsort(-np.bincount(codes[known], minlength=len(names)), kind="stable")
    levels = np.full(len(codes), MISSING)
    levels[known] = np.minimum(np.argsort(by_count)[codes[known]] + 1, MAX_BINS)
    return levels


def _equal_width(values: Values, classes: Integers, bins: int) -> Values:
    finite = values[np.isfinite(values)].astype(np.float64)
    return np.linspace(finite.min(), finite.max(), bins + 1)[1:-1] if len(finite) else finite


def _equal_frequency(values: Values, classes: Integers, bins: int) -> Values:
    """Every class weighs the same, or the rare one would be left whole in the last bin."""
    order, run_ends = _runs(values)
    if len(run_ends) >= bins:
        summed = (1 / np.maximum(np.bincount(classes), 1)).take(classes.take(order)).cumsum()
        below, wanted = summed.take(run_ends), np.arange(1, bins) / bins * summed[-1]
        nearest = ((below[:-1] + below[1:]) / 2).searchsorted(wanted)
        run_ends = run_ends[sorted(set(nearest))]
    return values[order[run_ends]]


def _by_entropy(values: Values, classes: Integers, bins: int) -> Values:
    """Fayyad and Irani's cuts, best first. Their own stop sets the number, so `bins` is unused."""
    order, run_ends = _runs(values)
    if not len(run_ends):
        return values[:0]
    counted = np.cumsum(classes[order] == np.unique(classes)[:, None], axis=1)
    # The class counts before each boundary between runs, both ends included.
    below = np.pad(counted[:, [*run_ends, -1]], [(0, 0), (1, 0)])
    waiting: list[tuple[float, int, int, int]] = []
    cuts: list[int] = []
    spans = [(0, len(run_ends) + 1)]
    while len(cuts) < MAX_BINS - 1:
        for start, stop in spans:
            if found := _worthwhile_cut(below[:, start : stop + 1] - below[:, [start]]):
                heappush(waiting, (-found[0], start, start + found[1], stop))
        if not waiting:
            break
        _, start, cut, stop = heappop(waiting)
        cuts.append(cut - 1)
        spans = [(start, cut), (cut, stop)]
    return values[order[run_ends[sorted(cuts)]]]


def _worthwhile_cut(below: Integers) -> tuple[float, int] | None:
    """The gain in bits and the boundary of the best cut, if it pays for its own description."""
    whole, left = below[:, -1:], below[:, 1:-1]
    if not left.size:
        return None
    best = int((summed_entropy(left) + summed_entropy(whole - left)).argmin())
    parts = np.column_stack([whole, left[:, best], whole[:, 0] - left[:, best]])
    bits, rows, kinds = summed_entropy(parts), parts.sum(axis=0), np.count_nonzero(parts, axis=0)
    signs = np.array([1, -1, -1])
    price = math.log2((int(rows[0]) - 1) * (3 ** int(kinds[0]) - 2)) - signs @ (kinds * bits / rows)
    return (float(signs @ bits), best + 1) if signs @ bits > price else None


def _runs(values: Values) -> tuple[Integers, Integers]:
    """The order of the values, and where in it each run of equal ones ends, but for the last."""
    order = np.argsort(values)
    ordered = values.take(order)
    return order, np.flatnonzero(ordered[:-1] != ordered[1:])


# Each gives the top values of all bins but the last.
CUTTERS: dict[Discretiser, Callable[[Values, Integers, int], Values]] = {
    "frequency": _equal_frequency,
    "width": _equal_width,
    "entropy": _by_entropy,
}
