"""How raw payments become the rows that a model sees. Each run keeps its plan, for scoring."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd
from pydantic import BaseModel

from csdt_lib.errors import require_columns
from csdt_lib.evaluation.windows import moments
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.durations import duration
from csdt_lib.settings.features import Features
from csdt_lib.tables.columns import is_text
from csdt_lib.tables.names import matching_names
from csdt_lib.tables.reading import from_frame
from csdt_lib.tables.spellings import Hints, Spelling

LONG_AGO = datetime(1800, 1, 1)


class Period(NamedTuple):
    """It includes its start and not its end."""

    start: datetime
    end: datetime

    def holds(self, times: pd.Series) -> pd.Series:
        return (times >= self.start) & (times < self.end)

    def with_slack(self) -> "Period":
        """Wide enough for times that are kept in any other zone."""
        return Period(self.start - timedelta(days=2), self.end + timedelta(days=2))


class Plan(BaseModel):
    data: Path
    labels: Path | None
    label_id: str | None
    label_time: str | None
    blocked: str | None
    target: str
    positive: str | None
    time: str | None
    label_delay: str | None
    timezone: str
    features: Features
    hints: Hints

    @classmethod
    def of(cls, settings: TrainSettings) -> Self:
        return cls(**{name: getattr(settings, name) for name in cls.model_fields})

    @property
    def columns(self) -> list[str]:
        """The raw columns that say when a row happened, what it was, and what its past is."""
        named = (self.time, self.target, self.label_id, self.blocked, *self.features.columns)
        return [name for name in named if name]

    @property
    def delay(self) -> timedelta:
        return duration(self.label_delay) if self.label_delay else timedelta()

    @property
    def reach(self) -> timedelta:
        return self.features.reach(self.delay)

    def window(self, as_of: date, length: str | None) -> Period:
        """The rows whose labels had all arrived when that day began."""
        end = midnight(as_of) - self.delay
        return Period(end - duration(length) if length else LONG_AGO, end)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time.min)


def longest_gap(days: pd.Series) -> timedelta:
    """From one day with rows to the next: 1 day, or 3 for a business that shuts at weekends."""
    gaps = days.drop_duplicates().sort_values().diff().dropna()
    return max(gaps, default=timedelta(days=1))


def name_in(table: Iterable[Any], name: str) -> str:
    """A setting's column as the table spells it, if it has one."""
    return next(iter(matching_names(table, [name])), name)


def column_of(table: pd.DataFrame, name: str, role: str) -> pd.Series:
    require_columns([name := name_in(table, name)], table.columns, role)
    return table[name]


def local_times(column: pd.Series, timezone: str) -> pd.Series:
    """Times by the clock of `timezone`. Those that name no zone are taken to be so already."""
    if column.empty:
        return pd.Series(index=column.index, dtype="datetime64[us]")
    if is_text(column):  # as SQLite keeps them
        column = from_frame(column.to_frame(), {str(column.name): Spelling(kind="time")}).iloc[:, 0]
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(timezone).dt.tz_localize(None)
    return pd.Series(moments(column), index=column.index)
