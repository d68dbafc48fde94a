"""Exact nearest neighbours among rows of numbers, text and nulls."""

import numpy as np
import pandas as pd

from csdt_lib.imbalance.searching import Points, search
from csdt_lib.tables.columns import Floats, Integers, is_text, level_names, numbers

MAX_LEVELS = 16


def points_of(table: pd.DataFrame) -> Points:
    """A point for each row, with every column on the same scale.

    Another level, or a null against a value, is about as far as one standard deviation.
    """
    is_plain = np.array([dtype.kind in "iuf" for dtype in table.dtypes], bool)
    plain = table.iloc[:, is_plain].to_numpy(np.float64, na_value=np.nan)
    others = [_coordinates(table[name]) for name in table.columns[~is_plain]]
    return np.hstack([_standardised(plain), *others])


def nearest_rows(points: Points, count: int, of: Integers | None = None) -> Integers:
    """For the rows `of`, or for all, their nearest other rows: `count`, or as many as there are."""
    rows = np.arange(len(points)) if of is None else of
    found = search(points, points[rows], min(count + 1, len(points))).positions
    # Among equal points a row need not be its own first neighbour, nor be listed at all.
    itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last, axis=1)[:, :-1]


def nearest_strangers(points: Points, codes: Integers, code: int, count: int) -> Integers:
    """For each row of a class, a row of another among its `count` nearest, or else itself.

    Searching every pair takes minutes. But most common rows soon meet enough classmates that are
    as near as any other class, and their search ends there.
    """
    rows, strangers = np.flatnonzero(codes == code), np.flatnonzero(codes != code)
    own = points[rows]
    stranger = search(points[strangers], own, 1)
    reach = stranger.distances[:, 0]
    classmates = search(own, own, count + 1, near_enough=reach)  # the row itself is one
    is_among = reach < classmates.distances[:, -1]
    rows[is_among] = strangers[stranger.positions[is_among, 0]]
    return rows


def _coordinates(column: pd.Series) -> Points:
    if not is_text(column):
        return _standardised(numbers(column).astype(np.float64)[:, None])
    codes, _ = level_names(column)
    levels, counts = np.unique(codes, return_counts=True)
    commonest = levels[np.argsort(-counts, kind="stable")[:MAX_LEVELS]]
    return np.asarray((codes[:, None] == commonest) * np.float32(0.5**0.5))


def _standardised(values: Floats) -> Points:
    """Each column, with its mean for a null; then, for each that has nulls, where they are."""
    known = np.isfinite(values)
    counts = known.sum(axis=0).clip(1)
    centred = np.where(known, values, 0.0)
    centred -= centred.sum(axis=0) / counts
    centred *= known
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts)
    centred /= np.where(spread > 0, spread, 1)
    return np.hstack([centred, ~known[:, ~known.all(axis=0)]], dtype=np.float32)
