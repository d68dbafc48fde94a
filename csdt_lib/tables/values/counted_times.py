"""Times that were saved as numbers."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

_SERIAL_OF_1970 = 25_569
_PLAUSIBLE_DAYS = (7_305, 29_220)  # since 1970: the years 1990 to 2049
_DAY_SECONDS = 86_400
_DATE_NAME = re.compile(r"(?i)(?:(?:^|[\W_])(?:date|datum)|(?-i:Date)|timestamp|datetime|_at$)")


def are_day_numbers(name: str, numbers: pa.ChunkedArray) -> bool:
    """Whether these are dates that lost their format in a spreadsheet."""
    return bool(_DATE_NAME.search(name)) and _are_plausible(_floats(numbers) - _SERIAL_OF_1970)


def counted_times(numbers: pa.ChunkedArray) -> pa.Array | None:
    """Times from a spreadsheet's day numbers, from seconds or less since 1970, or from 20260403.

    Over the plausible years, no two of these share a number.
    """
    counts = _floats(numbers)
    ticks = (counts / (_DAY_SECONDS * 1000**power) for power in range(4))
    for days in (counts - _SERIAL_OF_1970, *ticks):
        if _are_plausible(days):
            milliseconds = pa.array(np.round(days * _DAY_SECONDS * 1000), from_pandas=True)
            return milliseconds.cast(pa.int64()).cast(pa.timestamp("ms")).cast(pa.timestamp("us"))
    digits = numbers.cast(pa.string())
    times = pd.to_datetime(digits.to_pandas(), format="%Y%m%d", errors="coerce")
    is_dates = times.isna().sum() == digits.null_count and np.nanmin(counts) >= 10**7
    return pa.array(times).cast(pa.timestamp("us")) if is_dates else None


def _floats(numbers: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(numbers.cast(pa.float64(), safe=False))


def _are_plausible(days: np.ndarray) -> bool:
    first, last = _PLAUSIBLE_DAYS
    return not ((days < first) | (days >= last)).any() and not np.isnan(days).all()
