"""Turn training rows into a decision table: a few small whole numbers per column."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.tables.columns import Floats, kind_of, level_names, numbers

BINS = 4
MAX_LEVELS = 32
MISSING = 0


def discretise(table: pd.DataFrame, classes: NDArray[np.intp]) -> NDArray[np.uint8]:
    """One row of codes per column. Missing is a level, and raw times tell nothing apart."""
    # With every class weighing the same, the rare one is not left whole in the last bin.
    weights = 1 / np.bincount(classes)[classes]
    codes = np.full(table.shape[::-1], MISSING, np.uint8)
    for position, (_, column) in enumerate(table.items()):
        match kind_of(column):
            case "text":
                codes[position] = _levels(column)
            case "number" | "flag":
                codes[position] = _bins(numbers(column), weights)
    return codes


def _levels(column: pd.Series) -> NDArray[np.intp]:
    """The commonest levels keep their own codes, and the rest share the last."""
    codes, names = level_names(column)
    known = codes >= 0
    by_count = np.argsort(-np.bincount(codes[known], minlength=len(names)), kind="stable")
    levels = np.full(len(codes), MISSING)
    levels[known] = np.minimum(np.argsort(by_count)[codes[known]] + 1, MAX_LEVELS)
    return levels


def _bins(values: NDArray[Any], weights: Floats) -> NDArray[np.intp]:
    known = ~np.isnan(values)
    above = values > _cuts(values[known], weights[known])[:, None]
    return np.where(known, above.sum(axis=0) + 1, MISSING)


def _cuts(values: NDArray[Any], weights: Floats) -> NDArray[Any]:
    """The top values of all bins but the last, as near to equal weight as ties allow."""
    order = np.argsort(values)
    ordered = values[order]
    run_ends = np.flatnonzero(ordered[:-1] != ordered[1:])
    if len(run_ends) >= BINS:
        share_below = np.cumsum(weights[order])[run_ends] / weights.sum()
        wanted = np.arange(1, BINS) / BINS
        run_ends = run_ends[np.unique(np.abs(share_below - wanted[:, None]).argmin(axis=1))]
    return ordered[run_ends]
