"""Nearest neighbours among rows of numbers, text and nulls."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from csdt_lib.tables.columns import Floats, is_text, level_names, numbers

NEIGHBOURS = 5
MAX_LEVELS = 16


def nearest_rows(table: pd.DataFrame) -> NDArray[np.intp]:
    """Each row's nearest other rows, as many as there are up to 5."""
    points = np.column_stack([_coordinates(column) for _, column in table.items()])
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(table) - 1)).fit(points)
    return np.asarray(search.kneighbors(return_distance=False), np.intp)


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
