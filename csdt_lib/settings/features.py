"""Features of each card's or terminal's past: the `[features]` table of `csdt.toml`."""

from datetime import timedelta

from pydantic import Field

from csdt_lib.settings.base import Settings
from csdt_lib.settings.durations import Span, duration


class Windows(Settings):
    by: str
    windows: tuple[Span, ...] = Field(("1d", "7d", "30d"), min_length=1)


class Spending(Windows):
    amount: str


class Features(Settings):
    calendar: bool = False
    """Whether it is the weekend, and whether it is night."""
    spending: tuple[Spending, ...] = ()
    """The count and the mean amount of the payments in each window up to this one."""
    fraud_rates: tuple[Windows, ...] = ()
    """The count and the share of fraud in each window that ended one label delay ago."""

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
