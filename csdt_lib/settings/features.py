"""Features of each card's or terminal's past: the `[features]` table of `csdt.toml`."""

from datetime import timedelta

from pydantic import Field

from csdt_lib.settings.base import Settings
from csdt_lib.settings.durations import Span, duration

CALENDAR = ("is_weekend", "is_night")


class Windows(Settings):
    by: str
    windows: tuple[Span, ...] = Field(("1d", "7d", "30d"), min_length=1)


class FraudRates(Windows):
    def names(self, window: str) -> tuple[str, str]:
        return f"{self.by}_delayed_count_{window}", f"{self.by}_fraud_rate_{window}"


class Spending(Windows):
    amount: str

    def names(self, window: str) -> tuple[str, str]:
        return f"{self.by}_count_{window}", f"{self.by}_mean_{self.amount}_{window}"


class Features(Settings):
    calendar: bool = False
    """Whether it is the weekend, and whether it is night."""
    spending: tuple[Spending, ...] = ()
    """The count and the mean amount of the payments in each window up to this one."""
    fraud_rates: tuple[FraudRates, ...] = ()
    """The count and the share of fraud in each window that ended one label delay ago."""

    @property
    def names(self) -> list[str]:
        """Of the columns that are made."""
        kinds: tuple[Spending | FraudRates, ...] = (*self.spending, *self.fraud_rates)
        windowed = (name for each in kinds for span in each.windows for name in each.names(span))
        return [*(CALENDAR if self.calendar else ()), *windowed]

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the features read, beside the time."""
        keys = (each.by for each in (*self.spending, *self.fraud_rates))
        return tuple(dict.fromkeys([*keys, *(each.amount for each in self.spending)]))

    def reach(self, delay: timedelta) -> timedelta:
        """How far before a row its features look."""
        spans = [duration(span) for each in self.spending for span in each.windows]
        spans += [duration(span) + delay for each in self.fraud_rates for span in each.windows]
        return max(spans, default=timedelta())
