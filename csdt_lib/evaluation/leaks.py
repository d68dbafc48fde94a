"""Columns that flatter a model in its tests and fail it when live."""

import numpy as np
import pandas as pd

from csdt_lib.evaluation.results.evaluation import Suspect
from csdt_lib.tables.columns import Flags, Floats, Integers, is_text, kind_of, level_names, numbers
from csdt_lib.tables.mapped import release_pages, take_rows

SAMPLE_ROWS = 20_000
BINS = (4, 32)  # few for a clean cut in a small table, many for a patchy one
FOLDS = 5
SUSPECT_SHARE = 0.8
MIN_ROWS_PER_CLASS = 10
SUSPECT_MARKED = 1 / 3
RARE_SHARE, PURE_SHARE, MIN_ROWS_PER_CELL = 0.2, 0.98, 20  # chance never fills such a cell


def suspects(features: pd.DataFrame, labels: pd.Series) -> tuple[Suspect, ...]:
    """Columns that alone nearly give the label, the most telling first."""
    classes = pd.factorize(labels)[0]
    counts = np.bincount(classes)
    if (counts >= MIN_ROWS_PER_CLASS).sum() < 2:
        return ()
    explained = _shares_explained(features, classes)
    found = []
    for name in sorted(explained, key=lambda name: -explained[name]):
        if explained[name] >= SUSPECT_SHARE:
            found.append(Suspect(column=name, explained=explained[name]))
        elif (marked := _share_marked(features[name], classes, counts)) >= SUSPECT_MARKED:
            found.append(Suspect(column=name, explained=explained[name], marked=marked))
        release_pages()
    return tuple(found)


def _share_marked(column: pd.Series, classes: Integers, counts: Integers) -> float:
    """How many of a rare class's rows are told by being filled in, by being blank, or by a level.

    An analyst's note on most frauds and on no good row is such a column. Cuts of a number do not
    count: a large amount may honestly be nearly all fraud.
    """
    if len(counts) != 2 or counts.min() > RARE_SHARE * counts.sum():
        return 0
    is_case = classes == counts.argmin()
    if is_text(column):
        levels = level_names(column)[0] + 1
        marked = max(_in_pure_cells(cells, is_case) for cells in (levels > 0, levels))
    else:
        marked = _in_pure_cells(column.isna().to_numpy(), is_case)
    return float(marked / counts.min())


def _in_pure_cells(cells: Integers | Flags, is_case: Flags) -> int:
    rows = np.bincount(cells)
    cases = np.bincount(cells[is_case], minlength=len(rows))
    return int(cases[(rows >= MIN_ROWS_PER_CELL) & (cases >= PURE_SHARE * rows)].sum())


def _shares_explained(features: pd.DataFrame, classes: Integers) -> dict[str, float]:
    """On a sample of each class, weighted to stand for all of it."""
    random = np.random.default_rng(0)
    weights = np.maximum(np.bincount(classes) / SAMPLE_ROWS, 1)[classes]
    rows = random.permutation(np.flatnonzero(random.random(len(classes)) * weights < 1))
    classes, weights = classes[rows], weights[rows]
    return {
        str(name): max(
            _share_explained(_cells(column, classes, bins), classes, weights) for bins in BINS
        )
        for name, column in take_rows(features, rows).items()
    }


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
