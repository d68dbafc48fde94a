"""Exact nearest neighbours among rows of numbers, text and nulls."""

import time
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors

from csdt_lib.engine.threads import blocks
from csdt_lib.imbalance.sampler import progress
from csdt_lib.tables.columns import Floats, Integers, is_text, level_names, numbers

MAX_LEVELS = 16
FIRST_SIEVE_ROWS = 256
PAIRS_PER_BATCH = 200_000_000  # about half a second
LONG_WAIT_SECONDS = 5


def points_of(table: pd.DataFrame) -> Floats:
    """A point for each row, with every column on the same scale."""
    return np.column_stack([_coordinates(column) for _, column in table.items()])


def nearest_rows(points: Floats, count: int, of: Integers | None = None) -> Integers:
    """For the rows `of`, or for all, their nearest other rows: `count`, or as many as there are."""
    rows = np.arange(len(points)) if of is None else of
    _, found = _search(points, points[rows], min(count + 1, len(points)))
    # Among equal points a row need not be its own first neighbour, nor be listed at all.
    itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last, axis=1)[:, :-1]


def neighbours_on_borders(points: Floats, codes: Integers, count: int) -> Integers:
    """Each row's nearest other rows. A row with none of another class may list itself instead.

    Searching every pair takes minutes. But most common rows have enough classmates nearer than
    any other class, and a small sample of the classmates is enough to prove it.
    """
    is_common = codes == np.bincount(codes).argmax()
    common, others = np.flatnonzero(is_common), np.flatnonzero(~is_common)
    reach = _search(points[others], points[common], 1)[0][:, 0]
    suspects, size = common, FIRST_SIEVE_ROWS
    while size < len(common) / 2 and len(suspects):
        sample = common[:: len(common) // size]
        # One more than is needed, as the row itself may be in the sample.
        unproven = _search(points[sample], points[suspects], count + 1)[0][:, -1] >= reach
        suspects, reach, size = suspects[unproven], reach[unproven], size * 4
    searched = np.concatenate([others, suspects])
    found = nearest_rows(points, count, searched)
    neighbours = np.repeat(np.arange(len(points))[:, None], found.shape[1], axis=1)
    neighbours[searched] = found
    return neighbours


class KnownNeighbours(BaseEstimator):  # type: ignore[misc]
    """Neighbours found beforehand, behind the interface that imbalanced-learn asks for.

    SMOTE asks about all of its rows at once. ENN asks about some, `by_number`.
    """

    def __init__(self, nearest: Integers, by_number: bool = False, n_jobs: None = None) -> None:
        self.nearest = nearest
        self.by_number = by_number
        self.n_jobs = n_jobs  # ENN sets it

    def fit(self, rows: Any) -> Self:
        return self

    def kneighbors(self, rows: Any, return_distance: bool) -> Integers:
        """Each row is expected to come first among its own neighbours."""
        asked = rows[:, 0] if self.by_number else np.arange(len(self.nearest))
        return np.column_stack([asked, self.nearest[asked]])

    kneighbors_graph = kneighbors  # checked for, and never called


def _search(among: Floats, queries: Floats, count: int) -> tuple[Floats, Integers]:
    """Distances and positions. A long search says so after its first batch, and shows progress."""
    index = NearestNeighbors(n_neighbors=count).fit(among)
    batches, found = blocks(len(queries), PAIRS_PER_BATCH // len(among) + 1), []
    for number, rows in enumerate(batches):
        start = time.perf_counter()
        found.append(index.kneighbors(queries[rows]))
        left = (time.perf_counter() - start) * (len(batches) - number - 1)
        if number == 0 and left > LONG_WAIT_SECONDS:
            progress.info(
                f"Finding the neighbours of {len(queries):,} rows among {len(among):,} will take "
                f"about {left:,.0f} s"
            )
        if len(batches) > 1:
            progress.debug(f"Finding neighbours: {rows.stop / len(queries):.0%}")
    distances, positions = zip(*found, strict=True)
    return np.concatenate(distances), np.concatenate(positions)


def _coordinates(column: pd.Series) -> Floats:
    """Another level, or a null against a value, is about as far as one standard deviation."""
    if is_text(column):
        codes, _ = level_names(column)
        levels, counts = np.unique(codes, return_counts=True)
        commonest = levels[np.argsort(-counts, kind="stable")[:MAX_LEVELS]]
        return np.asarray((codes[:, None] == commonest) / np.sqrt(2))

    values = numbers(column).astype(np.float64)
    known = np.isfinite(values)
    scaled = np.zeros(len(values))
    if known.any():
        scaled[known] = (values[known] - values[known].mean()) / (values[known].std() or 1)
    return scaled if known.all() else np.column_stack([scaled, ~known])
