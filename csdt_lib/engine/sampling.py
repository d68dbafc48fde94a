"""Fewer rows that give the same sums."""

import numpy as np

from csdt_lib.tables.columns import Floats, Integers


def draw_by_importance(
    importance: Floats, weights: Floats, budget: float, generator: np.random.Generator
) -> tuple[Integers, Floats]:
    """About `budget` rows with chances in proportion to importance, and weights that undo that."""
    if np.count_nonzero(importance) <= budget:
        rows = np.flatnonzero(importance)
        return rows, weights[rows]
    scale = budget / importance.sum()
    certain = importance[importance * scale >= 1]
    if len(certain) < budget:  # what those rows cannot use goes to the others
        scale = (budget - len(certain)) / (importance.sum() - certain.sum())
    chances = importance * scale
    rows = np.flatnonzero(generator.random(len(chances), np.float32) < chances)
    return rows, weights[rows] / np.minimum(1, chances[rows])
