"""How raw payments become the rows that a model sees. Each run keeps its plan, for scoring."""

from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd
from pydantic import BaseModel

from csdt_lib.settings import TrainSettings
from csdt_lib.settings.durations import duration
from csdt_lib.settings.features import Features
from csdt_lib.tables.spellings import Hints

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
