"""Columns that flatter a model in its tests and fail it when live."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from csdt_lib.evaluation.results import Marker, Suspect
from csdt_lib.tables.columns import Floats, Integers, kind_of, numbers
from csdt_lib.tables.privacy import is_id_name

MIN_VALUES = 30  # fewer can all differ, or rise, by chance
NEARLY_ALL = 0.95
SAMPLE_ROWS = 20_000
BINS = (4, 32)  # few for a clean cut in a small table, many for a patchy one
FOLDS = 5
SUSPECT_SHARE = 0.8
MIN_ROWS_PER_CLASS = 10

_TIME_NAME = re.compile(
    r"time|date|epoch|(^|[\W_])(ts|dt|at|step|day|days|seconds)$|(?-i:DT)$", re.I
)
_TIME_RANGES = [
    (19_700_101, 21_000_101),  # 20260403
    *((6e8 * unit, 4e9 * unit) for unit in (1, 1e3, 1e6, 1e9)),  # since 1970, seconds to nanos
]


def ids_and_times(features: pd.DataFrame, allow: Collection[str] = ()) -> dict[str, Marker]:
    """Columns that say which row this is, or when it was. Labels have no say in it.

    Tomorrow's values lie beyond every cut, and among every level, that a model could learn.
    """
    found: dict[str, Marker] = {}
    for name, column in features.items():
        if kind_of(column) == "time":
            found[str(name)] = "a raw time"
        elif name not in allow and (marker := _marker(str(name), column.dropna())):
            found[str(name)] = marker
    return found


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
        for name, column in features.take(rows).items()
    }
    return tuple(
        Suspect(column=name, explained=share)
        for name, share in sorted(shares.items(), key=lambda each: -each[1])
        if share >= SUSPECT_SHARE
    )


def _marker(name: str, column: pd.Series) -> Marker | None:
    sample = column.iloc[:: len(column) // SAMPLE_ROWS + 1]
    kind, values = kind_of(column), sample.nunique()
    if values < MIN_VALUES:
        return None
    all_differ = values >= NEARLY_ALL * len(sample)
    if kind == "text":
        return "an id" if all_differ else None
    low, high = sample.min(), sample.max()
    in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
    if _TIME_NAME.search(name) and (
        in_order or any(a <= low and high <= b for a, b in _TIME_RANGES)
    ):
        return "a raw time"
    if not all_differ or (numbers(sample) != np.floor(numbers(sample))).any():
        return None
    # A counter fills its range. Amounts in cents, even sorted, do not.
    is_counter = float(high) - float(low) < 2 * len(column) and column.is_unique
    return "an id" if is_counter or is_id_name(name) else None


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
