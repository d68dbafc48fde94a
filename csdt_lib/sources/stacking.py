"""Many files as one table: the rows of a period, each file read as the earlier ones were."""

from collections.abc import Iterable, Mapping
from itertools import accumulate, pairwise
from pathlib import Path

import pandas as pd

from csdt_lib.errors import InputError, require_columns
from csdt_lib.sources.files import naming
from csdt_lib.sources.plan import Period, Plan
from csdt_lib.tables.mapped import compact, release_freed
from csdt_lib.tables.names import matching_names, name_in
from csdt_lib.tables.reading import read_columns
from csdt_lib.tables.spellings import Hints, Spelling
from csdt_lib.tables.times import local_times

Columns = dict[str, pd.Series]


def read_files(
    files: list[Path],
    plan: Plan,
    period: Period,
    known: Mapping[str, Spelling] = {},
    dispensable: Iterable[str] = (),
) -> tuple[pd.DataFrame, dict[str, Spelling]]:
    """The rows of the period, and how they were spelt.

    Tables are taken apart as they are used, so that no more than a column is ever held twice.
    """
    spellings = dict(known)
    tables: dict[Path, Columns] = {}
    for file in files:
        columns, spelt = _read(file, spellings, plan.hints)
        if not _length(columns) and file == files[-1]:
            raise InputError(f"{file}: There are no rows.")
        if plan.time:
            with naming(file):
                _keep_period(columns, spelt, plan, period)
        spellings = {n: spelt[n] for n, column in columns.items() if column.count()} | spellings
        if _length(columns):
            tables[file] = columns
    _refuse_lost_columns(tables, dispensable)
    return _stacked(list(tables.values()) or [columns]), spellings


def _read(
    file: Path, known: Mapping[str, Spelling], hints: Hints
) -> tuple[Columns, dict[str, Spelling]]:
    columns, spelt = {}, {}
    for column, spelling in read_columns(file, known, hints=hints):
        columns[str(column.name)] = compact(column)
        release_freed(len(column))
        if spelling:
            spelt[str(column.name)] = spelling
    return columns, spelt


def _keep_period(columns: Columns, spelt: dict[str, Spelling], plan: Plan, period: Period) -> None:
    """Drop the other rows. Unless they are counts, times become those of the plan's clock."""
    require_columns([name := name_in(columns, str(plan.time))], columns, "--time")
    times = local_times(columns[name], plan.timezone)
    if name in spelt and spelt[name].kind != "number":
        columns[name] = times
        spelt[name] = spelt[name] if spelt[name].kind == "time" else Spelling(kind="time")
    if not (is_within := period.holds(times).to_numpy()).all():
        for name, column in columns.items():
            columns[name] = pd.Series(column.array[is_within], copy=False)
            release_freed(len(column))


def _length(columns: Columns) -> int:
    return max(map(len, columns.values()), default=0)


def _stacked(tables: list[Columns]) -> pd.DataFrame:
    """One after another. A column that some of them lack is missing there."""
    starts = list(accumulate(map(_length, tables), initial=0))
    stacked = {}
    for name in dict.fromkeys(name for columns in tables for name in columns):
        parts = [
            columns.pop(name).set_axis(range(start, end))
            for columns, (start, end) in zip(tables, pairwise(starts), strict=True)
            if name in columns
        ]
        column = pd.concat(parts) if len(parts) > 1 else parts[0]
        stacked[name] = compact(column.reindex(range(starts[-1])))
        release_freed(starts[-1])
    return pd.DataFrame(stacked, copy=False)


def _refuse_lost_columns(tables: Mapping[Path, Columns], dispensable: Iterable[str]) -> None:
    """A column may begin part-way. One that ends would read as a run of missing values."""
    had: dict[str, Path] = {}
    for file, table in tables.items():
        waived = {*dispensable, *matching_names(had, dispensable)}
        for name in (name for name in had if name not in table and name not in waived):
            raise InputError(f"{file} has lost the column {name!r}, which {had[name].name} has.")
        had |= dict.fromkeys(table, file)
