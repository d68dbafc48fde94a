"""Columns that only mark a row: its id, or its time."""

import re
from collections.abc import Collection
from typing import Literal

import numpy as np
import pandas as pd

from csdt_lib.tables.columns import kind_of, numbers
from csdt_lib.tables.privacy import is_id_name

Marker = Literal["an id", "a raw time"]

MIN_VALUES = 30  # fewer can all differ, or rise, by chance
NEARLY_ALL = 0.95
SAMPLE_ROWS = 20_000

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
