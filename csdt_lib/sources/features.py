"""Features of each row's past, from the same code in training and in scoring.

A row's features are those that could have been computed when it happened: from earlier rows, and
from frauds that had been reported by then. They do not depend on what else is in the table.
"""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.settings.durations import duration
from csdt_lib.settings.features import CALENDAR, Features, FraudRates, Spending
from csdt_lib.tables.columns import Flags, Floats, is_text, level_names, numbers
from csdt_lib.tables.times import TICK

# The columns of a table of events, beside those that the features name.
TIME = "csdt:time"
LABELLED = "csdt:labelled"
REPORTED = "csdt:reported"  # when the row was first said to be a fraud, if ever

LAST_HOUR_OF_NIGHT = 6
SATURDAY = 5
_BILLION = 10**9

Longs = NDArray[np.int64]


def history_features(events: pd.DataFrame, features: Features, delay: timedelta) -> pd.DataFrame:
    """One row of features for each event. Of two at one moment, the first listed is earlier."""
    made: dict[str, NDArray[np.number]] = {}
    if features.calendar:
        clock = events[TIME].dt
        flags = (clock.day_of_week >= SATURDAY, clock.hour <= LAST_HOUR_OF_NIGHT)
        made.update(zip(CALENDAR, (each.to_numpy(np.int8) for each in flags), strict=True))
    for spending in features.spending:
        made.update(_spending(events, spending))
    for rates in features.fraud_rates:
        made.update(_fraud_rates(events, rates, delay))
    return pd.DataFrame(made, index=events.index, copy=False)


class _Timeline:
    """The events by key and then by time, so that any window of a key is a slice."""

    def __init__(self, events: pd.DataFrame, by: str) -> None:
        keys = (level_names if is_text(events[by]) else pd.factorize)(events[by])[0]
        times = _ticks(events[TIME])
        by_time = np.argsort(times, kind="stable")
        ranks = np.argsort(keys[by_time], kind="stable")
        self.order, self._clock, self._ranks = by_time[ranks], times[by_time], ranks
        self.times = times[self.order]
        self._has_key = keys[self.order] >= 0
        self._bases = keys[self.order].astype(np.int64) * (len(keys) + 1)
        self._places = self._bases + ranks

    def after(self, ago: timedelta) -> Longs:
        """For each event, where its key's first event later than `ago` before it stands."""
        rank = self._clock.searchsorted(self._clock - ago // TICK, "right")[self._ranks]
        return self._places.searchsorted(self._bases + rank)

    def reached(self, events: Longs, moments: Longs) -> Longs:
        """For each event, a running count of the `moments` of these events that have come."""
        places = self._bases[events] + self._clock.searchsorted(moments)
        return np.sort(places).searchsorted(self._places, "right")

    def restored(self, values: NDArray[np.number]) -> Floats:
        """In the table's order. A row without a key has no past."""
        restored = np.empty(len(values))
        restored[self.order] = np.where(self._has_key, values, np.nan)
        return restored


def _spending(events: pd.DataFrame, spending: Spending) -> Iterator[tuple[str, Floats]]:
    line = _Timeline(events, spending.by)
    amounts = numbers(events[spending.amount]).astype(np.float64)[line.order]
    is_known = np.abs(amounts) < 2.0**62
    # Running totals of floats would round by all that came before; those of integers are exact.
    fractions, wholes = np.modf(np.where(is_known, amounts, 0))
    totals = [_running(part) for part in (is_known, wholes, np.rint(fractions * _BILLION))]
    ends = np.arange(1, len(events) + 1)
    for window in spending.windows:
        starts = line.after(duration(window))
        known, whole, billionths = (total[1:] - total[starts] for total in totals)
        means = _ratio(whole + billionths / _BILLION, known, otherwise=np.nan)
        yield from zip(
            spending.names(window), map(line.restored, (ends - starts, means)), strict=True
        )


def _fraud_rates(
    events: pd.DataFrame, rates: FraudRates, delay: timedelta
) -> Iterator[tuple[str, Floats]]:
    delay = max(delay, TICK)  # a row's own label is never known to it
    line = _Timeline(events, rates.by)
    labelled = _running(events[LABELLED].to_numpy(bool)[line.order])
    frauds = np.flatnonzero(events[REPORTED].notna().to_numpy()[line.order])
    matured = line.times[frauds] + delay // TICK
    counted_from = np.maximum(matured, _ticks(events[REPORTED])[line.order[frauds]])
    ends, begun = line.after(delay), line.reached(frauds, counted_from)
    for window in rates.windows:
        starts = line.after(delay + duration(window))
        counted_until = np.maximum(matured + duration(window) // TICK, counted_from)
        known = begun - line.reached(frauds, counted_until)
        shares = _ratio(known, labelled[ends] - labelled[starts], otherwise=0)
        yield from zip(
            rates.names(window), map(line.restored, (ends - starts, shares)), strict=True
        )


def _ticks(times: pd.Series) -> Longs:
    return times.to_numpy("datetime64[us]").view(np.int64)


def _running(values: Floats | Flags) -> Longs:
    return np.concatenate([[0], np.cumsum(values.astype(np.int64))])


def _ratio(parts: NDArray[np.number], wholes: Longs, otherwise: float) -> Floats:
    ratios = np.full(len(parts), float(otherwise))
    np.divide(parts, wholes, out=ratios, where=wholes > 0)
    return ratios
