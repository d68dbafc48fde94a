"""Columns that flatter a model in its tests and fail it when live."""

import numpy as np
import pandas as pd

from csdt_lib.evaluation.results.evaluation import Suspect
from csdt_lib.tables.columns import Floats, Integers, kind_of, numbers
from csdt_lib.tables.mapped import take_rows

SAMPLE_ROWS = 20_000
BINS = (4, 32)  # few for a clean cut in a small table, many for a patchy one
FOLDS = 5
SUSPECT_SHARE = 0.8
MIN_ROWS_PER_CLASS = 10


def suspects(features: pd.DataFrame, labels: pd.Series) -> tuple[Suspect, ...]:
    """Columns that alone nearly give the label, the most telling first."""
    classes = pd.factorize(labels)[0]
    counts = np.bincount(classes)
    if (counts >= MIN_ROWS_PER_CLASS).sum() < 2:
        return ()
    random = np.random.default_rng(0)
    weights = np.maximum(counts / SAMPLE_ROWS, 1)[classes]
    rows = random.permutation(np.flatnonzero(random.random(len(classes)) * weights < 1))
    classes, weights = classes[rows], weights[rows]
    shares = {
        str(name): max(
            _share_explained(_cells(column, classes, bins), classes, weights) for bins in BINS
        )
        for name, column in take_rows(features, rows).items()
    }
    return tuple(
        Suspect(column=name, explained=share)
        for name, share in sorted(shares.items(), key=lambda each: -each[1])
        if share >= SUSPECT_SHARE
    )


def _share_explained(cells: Integers, classes: Integers, weights: Floats) -> float:
    """How much of the label's entropy the cells remove, on rows that they have not counted."""
    fold = np.arange(len(classes)) % FOLDS
    counts = np.zeros((FOLDS, cells.max() + 1, classes.max() + 1))
    np.add.at(counts, (fold, cells, classes), weights)
    prior = counts.sum(axis=(0, 1)) / counts.sum()
    others = counts.sum(axis=0) - counts + prior  # one made-up row keeps small cells humble
    chances = others / others.sum(axis=2, keepdims=True)
    return float(1 - (counts * np.log(chances)).sum() / (counts * np.log(prior)).sum())


def _cells(column: pd.Series, classes: Integers, bins: int) -> Integers:
    """Levels, or bins that resolve each class. Missing is a cell, and so is each edge."""
    if kind_of(column) != "number":
        return pd.factorize(column, use_na_sentinel=False)[0]
    values = numbers(column).astype(np.float64)
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(values), np.intp)
    evenly = 1 / np.bincount(classes)[classes[known]]
    edges = np.unique(
        np.quantile(
            values[known], np.linspace(0, 1, bins + 1), method="inverted_cdf", weights=evenly
        )
    )
    cells = np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right")
    return np.asarray(np.where(known, cells + 1, 0))
