"""A column of times as moments, by a zone's clock, and as days."""

from datetime import timedelta

import pandas as pd
import pyarrow as pa

from csdt_lib.errors import InputError
from csdt_lib.tables.columns import is_text, kind_of
from csdt_lib.tables.reading import from_frame
from csdt_lib.tables.spellings import Spelling
from csdt_lib.tables.values.counted_times import counted_times

DAY = pd.Timedelta(days=1)
TICK = pd.Timedelta(microseconds=1)
MAX_SECONDS = 5e9  # the year 2128; larger numbers are in some finer unit
DAY_NUMBERS_END = 10**6  # below it, a spreadsheet's dates look like seconds of one day


def moments(column: pd.Series) -> pd.DatetimeIndex:
    """A time column without its zone, in UTC if it had one."""
    kind = kind_of(column)
    if missing := int(column.isna().sum()):
        raise InputError(f"The time column {column.name!r} is empty in {missing:,} of the rows.")
    if kind == "number":
        return _counted(column)
    if kind != "time" or column.dtype.kind == "m":
        raise InputError(f"The time column {column.name!r} must hold dates, times or seconds.")
    return pd.DatetimeIndex(pd.to_datetime(column, utc=True, cache=False)).tz_localize(None)


def local_times(column: pd.Series, timezone: str) -> pd.Series:
    """Times by the clock of `timezone`. Those that name no zone are taken to be so already."""
    if column.empty:
        return pd.Series(index=column.index, dtype="datetime64[us]")
    if is_text(column):  # as SQLite keeps them
        column = from_frame(column.to_frame(), {str(column.name): Spelling(kind="time")}).iloc[:, 0]
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(timezone).dt.tz_localize(None)
    return pd.Series(moments(column), index=column.index)


def days_of(times: pd.Series) -> pd.Series:
    """Each time's calendar day, on its own clock."""
    days: pd.Series = times.dt.tz_localize(None).dt.normalize()
    return days


def longest_gap(days: pd.Series) -> timedelta:
    """From one day with rows to the next: 1 day, or 3 for a business that shuts at weekends."""
    gaps = days.drop_duplicates().sort_values().diff().dropna()
    return max(gaps, default=DAY)


def _counted(column: pd.Series) -> pd.DatetimeIndex:
    """Dates such as 20260403, a count since 1970, or else seconds from some start."""
    times = counted_times(pa.chunked_array([pa.array(column)])) if len(column) else None
    if times is not None and column.max() >= DAY_NUMBERS_END:
        return pd.DatetimeIndex(times.to_pandas())
    if times is not None or (column.abs() >= MAX_SECONDS).any():
        raise InputError(
            f"Cannot tell what the numbers in the time column {column.name!r} count. If they are "
            "a spreadsheet's dates, give --as-time; otherwise write them as dates."
        )
    return pd.DatetimeIndex(pd.to_datetime(column.astype(float), unit="s"))
