"""Rolling out-of-time tests: train, wait for the labels, test, slide."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.evaluation.plan import Plan, Split
from csdt_lib.settings.durations import duration
from csdt_lib.settings.estimation import EstimationSettings
from csdt_lib.tables.columns import Flags, Integers
from csdt_lib.tables.times import DAY, TICK

MIN_ROWS_PER_CLASS = 2


class Window(NamedTuple):
    """Each period includes its start and not its end."""

    training_start: pd.Timestamp
    training_end: pd.Timestamp
    start: pd.Timestamp
    end: pd.Timestamp


def out_of_time(
    when: pd.DatetimeIndex,
    actual: Integers,
    is_case: Flags,
    groups: Integers | None,
    settings: EstimationSettings,
) -> Plan:
    def training(window: Window) -> Flags:
        return (when >= window.training_start) & (when < window.training_end)

    def within(window: Window) -> Flags:
        return (when >= window.start) & (when < window.end)

    def tested(window: Window) -> Flags:
        if groups is None:
            return within(window)
        return within(window) & ~_already_known(when, is_case, groups, window, settings)

    def can_learn(window: Window) -> bool:
        return bool((np.bincount(actual[training(window)]) >= MIN_ROWS_PER_CLASS).sum() >= 2)

    held_out = {each: np.flatnonzero(tested(each)) for each in _windows(when, settings)}
    windows = [each for each, rows in held_out.items() if len(rows) and can_learn(each)]
    if not windows:
        raise InputError(
            f"No out-of-time test is possible. {settings.time!r} spans {when.max() - when.min()}, "
            f"and a test needs rows of two classes from over {settings.label_delay} before it."
        )
    days, notes = (windows[0].end - windows[0].start) / DAY, []
    if skipped := settings.folds - len(windows):
        notes.append(
            f"{skipped} of the {settings.folds} test periods had no rows, or too few before them."
        )
    if blocked := sum(within(each).sum() - len(held_out[each]) for each in windows):
        notes.append(
            f"Rows left out of the tests, as a recent case on their {settings.group} was already "
            f"known: {blocked:,}."
        )
    return Plan(
        f"Out-of-time tests on {len(windows)} periods of {days:.3g} days, up to the "
        f"last row, each trained only on rows over {settings.label_delay} older",
        len(windows),
        lambda n: Split(np.flatnonzero(training(windows[n])), held_out[windows[n]]),
        tuple(notes),
    )


def _windows(when: pd.DatetimeIndex, settings: EstimationSettings) -> list[Window]:
    """Back to back, up to the last row. By default they share the later half of the time."""
    first, last = when.min(), when.max()
    if settings.test_span:
        span = pd.Timedelta(duration(settings.test_span))
    else:
        span = max((last - first - settings.delay) / (2 * settings.folds), TICK)
        span = span.floor("D" if span >= DAY else "us")
    end = last + TICK if span % DAY else last.normalize() + DAY
    windows: list[Window] = []
    while len(windows) < settings.folds and end > first:
        known = end - span - settings.delay
        since = known - duration(settings.train_span) if settings.train_span else first
        windows.append(Window(since, known, end - span, end))
        end -= span
    return windows[::-1]


def _already_known(
    when: pd.DatetimeIndex,
    is_case: Flags,
    groups: Integers,
    window: Window,
    settings: EstimationSettings,
) -> Flags:
    """Rows of a card with a case whose label had arrived by that morning. It would be blocked.

    Cases count from the start of a limited training span, or else over its last test span.
    """
    recent = window.training_end - (window.end - window.start)
    counted = is_case & (when >= (window.training_start if settings.train_span else recent))
    first_case = np.full(groups.max() + 1, "NaT", when.to_numpy().dtype)
    np.fmin.at(first_case, groups[counted], when[counted].to_numpy())
    return np.asarray(pd.DatetimeIndex(first_case[groups]) + settings.delay < when.normalize())
