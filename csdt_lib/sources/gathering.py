"""A night's training rows: those of the window, with their labels and their history features."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel

from csdt_lib.errors import InputError
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.durations import duration
from csdt_lib.sources.features import history_features
from csdt_lib.sources.files import is_query
from csdt_lib.sources.labelling import Chargebacks, events_of, with_labels
from csdt_lib.sources.plan import Period, Plan, midnight
from csdt_lib.sources.stacking import read_files
from csdt_lib.tables.columns import Integers
from csdt_lib.tables.labels import labelled_rows
from csdt_lib.tables.mapped import release_freed
from csdt_lib.tables.names import column_of, name_in, name_key
from csdt_lib.tables.spellings import Spelling
from csdt_lib.tables.times import local_times

TRIAL_SHARE = 0.1


class Night(BaseModel):
    """Which of the source's rows a run takes."""

    as_of: date
    window: str | None
    unused: tuple[str, ...]
    """The columns that nothing reads, which a file may lack."""
    trial: str | None
    trial_from: datetime | None
    live_until: datetime | None
    """The newest row that the live model learnt from. Only newer ones are worth withholding."""

    @classmethod
    def of(cls, settings: TrainSettings, live_until: datetime | None = None) -> Self:
        read = [*Plan.of(settings).columns, *settings.costs.build().columns, settings.group or ""]
        read_keys = set(map(name_key, read))
        return cls(
            as_of=settings.run_date,
            window=settings.window,
            unused=tuple(name for name in settings.ignore if name_key(name) not in read_keys),
            trial=settings.trial,
            trial_from=settings.trial_from,
            live_until=live_until,
        )

    def period(self, plan: Plan) -> Period:
        """All that has to be read: the window, and the days before it that features look at."""
        start, end = plan.window(self.as_of, self.window)
        return Period(start - plan.reach, end)


@dataclass(frozen=True)
class Gathered:
    rows: pd.DataFrame
    withheld: pd.DataFrame
    trial_from: datetime | None
    spellings: dict[str, Spelling]
    notes: tuple[str, ...]


def is_plain(settings: TrainSettings) -> bool:
    """Whether the data is one file that can be trained on as it is."""
    is_one_file = settings.data.is_file() and not is_query(settings.data)
    return is_one_file and not (settings.time or settings.blocked)


def gather(
    files: list[Path],
    label_files: list[Path],
    plan: Plan,
    night: Night,
    known: Mapping[str, Spelling] = {},
) -> Gathered:
    """`known` is how a contract spells the columns."""
    table, spellings = read_files(files, plan, night.period(plan), known, night.unused)
    window = plan.window(night.as_of, night.window)
    times = local_times(column_of(table, plan.time, "--time"), plan.timezone) if plan.time else None
    if times is not None and not window.holds(times).any():
        since = f"from {window.start} and " if night.window else ""
        raise InputError(
            f"No row of {plan.data} is {since}before {window.end}, which is the label delay before "
            f"{night.as_of}. For another date, give --as-of."
        )
    if plan.blocked:
        column_of(table, plan.blocked, "--blocked")
    table = _labelled(table, plan, label_files, spellings, night.as_of)
    if times is None:
        return Gathered(table, table.head(0), None, spellings, ())

    times = times[window.holds(times)].sort_values(kind="stable")  # the recipe relies on this order
    rows = _emptied_into(table, times.index.to_numpy())
    trial_from = night.trial_from or _trial_start(times, night)
    is_withheld = times >= (trial_from or window.end)
    if is_withheld.all():
        raise InputError(
            "The trial takes every row, and leaves none to learn from. Shorten --trial."
        )
    notes = [f"Labels are as of {night.as_of}, so only rows before {window.end} are used."]
    if trial_from:
        notes.append(
            f"The {is_withheld.sum():,} rows from {trial_from} on were kept for the trial."
        )
    learnt = int((~is_withheld).sum())
    return Gathered(rows.iloc[:learnt], rows.iloc[learnt:], trial_from, spellings, tuple(notes))


def _emptied_into(table: pd.DataFrame, rows: Integers) -> pd.DataFrame:
    """These rows in this order. Each column leaves `table` as it is copied, to make room."""
    columns = {}
    for name in list(table.columns):
        columns[name] = table.pop(name).array.take(rows)
        release_freed(len(rows))
    return pd.DataFrame(columns, copy=False)


def _labelled(
    table: pd.DataFrame,
    plan: Plan,
    label_files: list[Path],
    spellings: dict[str, Spelling],
    as_of: date,
) -> pd.DataFrame:
    chargebacks = None
    if label_files:
        ids = spellings.get(str(column_of(table, str(plan.label_id), "--label-id").name))
        if ids is None:
            raise InputError(f"The payments have no values in {plan.label_id!r}, their --label-id.")
        chargebacks = Chargebacks.read(label_files, plan, ids, before=midnight(as_of))
    target = name_in(table, plan.target)
    rows = with_labels(table, plan, chargebacks)
    if plan.features.names:
        positive = (
            1 if chargebacks else labelled_rows(rows[[target]], target, plan.positive).positive
        )
        made = history_features(
            events_of(table, plan, chargebacks, positive), plan.features, plan.delay
        )
        for name in made.columns.intersection(rows.columns):
            raise InputError(f"[features] makes {name!r}, and the data has such a column already.")
        rows = pd.concat([rows, made], axis=1)
    return rows.drop(columns=[name_in(table, plan.blocked)] if plan.blocked else [])


def _trial_start(times: pd.Series, night: Night) -> datetime | None:
    """None if there is no live model, or if it has learnt from the newest row already."""
    if night.live_until is None or night.live_until >= times.max():
        return None
    if night.trial:
        start = (times.max() - duration(night.trial)).floor("s") + pd.Timedelta(seconds=1)
    else:
        start = times.quantile(1 - TRIAL_SHARE, interpolation="higher").floor("s")
    return start.to_pydatetime() if start > times.min() or night.trial else None
