"""The files that a setting means: one, a folder, a glob, or the saved rows of a query."""

import glob
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from itertools import accumulate, pairwise
from pathlib import Path

import pandas as pd
import pyarrow as pa

from csdt_lib.errors import InputError, require_columns
from csdt_lib.sources.plan import Period, Plan
from csdt_lib.tables.formats.c50 import files as c50_files
from csdt_lib.tables.mapped import compact
from csdt_lib.tables.names import matching_names, name_in
from csdt_lib.tables.reading import read_columns
from csdt_lib.tables.spellings import Hints, Spelling
from csdt_lib.tables.times import local_times

Columns = dict[str, pd.Series]


def is_query(path: Path) -> bool:
    return path.suffix.lower() == ".sql"


class Locator:
    """Gives a path's files. A query is run, for the period, and its rows are saved as files.

    It is no dataclass, so that Prefect does not look inside at the password.
    """

    def __init__(
        self, database: str | None, password: str | None, scratch: Callable[[], Path]
    ) -> None:
        self._database, self._password, self._scratch = database, password, scratch

    def __call__(self, path: Path, period: Period) -> list[Path]:
        files = files_of(path)
        if not is_query(path):
            return files
        from csdt_lib.sources.database import Database  # only now is SQLAlchemy worth loading

        database = Database.at(self._database, self._password, f"The query {path.name}")
        database.fetch(path, folder := self._scratch(), *period)
        return files_of(folder)


def files_of(path: Path) -> list[Path]:
    """In order of name. Names that start with . or _ are an exporter's drafts and marks."""
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [each for each in path.rglob("*") if _is_shown(each.relative_to(path))]
    else:
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if files := sorted(each for each in found if each.is_file()):
        return files
    raise InputError(f"There is no data file {'in ' * path.is_dir()}{path}.")


def digests_of(files: list[Path]) -> dict[str, str]:
    """Each file's SHA-256, by its path from the folder that they share."""
    parts = (set(file.parents) for file in files)
    shared = max(set.intersection(*parts), key=lambda folder: len(folder.parts))
    return {file.relative_to(shared).as_posix(): file_sha256(file) for file in files}


def file_sha256(path: Path) -> str:
    """C5.0's cases mean nothing without their names file, so the two are hashed as one."""
    digest = hashlib.sha256()
    for part in c50_files.files_of(path) if c50_files.is_c50(path) else [path]:
        with part.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def joint_sha256(digests: Mapping[str, str]) -> str:
    """That of the one file, or else of the hashes of all, a line each."""
    if len(digests) == 1:
        return next(iter(digests.values()))
    return hashlib.sha256("".join(f"{each}\n" for each in digests.values()).encode()).hexdigest()


def not_outside(files: list[Path], time: str, period: Period) -> list[Path]:
    """Without the Parquet files that say of themselves that they miss the period.

    So a folder of years is not read for a window of weeks. One stays, to show the columns.
    """
    return [file for file in files if not _misses(file, time, period.with_slack())] or files[-1:]


def read_files(
    files: list[Path],
    plan: Plan,
    period: Period,
    known: Mapping[str, Spelling] = {},
    dispensable: Iterable[str] = (),
) -> tuple[pd.DataFrame, dict[str, Spelling]]:
    """The rows of the period, and how they were spelt. Each file is read as the earlier were.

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


@contextmanager
def naming(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _read(
    file: Path, known: Mapping[str, Spelling], hints: Hints
) -> tuple[Columns, dict[str, Spelling]]:
    columns, spelt = {}, {}
    for column, spelling in read_columns(file, known, hints=hints):
        columns[str(column.name)] = compact(column)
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
    return pd.DataFrame(stacked, copy=False)


def _is_shown(path: Path) -> bool:
    is_hidden = any(part.startswith((".", "_")) for part in path.parts)
    return not is_hidden and path.suffix.lower() not in (".names", ".costs")  # they hold no rows


def _misses(file: Path, time: str, period: Period) -> bool:
    if file.suffix.lower() != ".parquet":
        return False
    import pyarrow.parquet

    try:
        with file.open("rb") as opened:
            layout = pyarrow.parquet.read_metadata(opened)
        index = layout.schema.names.index(name_in(layout.schema.names, time))
    except (pa.ArrowException, ValueError):
        return False  # reading it will say what is wrong
    groups = [layout.row_group(n).column(index).statistics for n in range(layout.num_row_groups)]
    return bool(groups) and all(
        each is not None
        and each.has_min_max
        and isinstance(each.min, datetime)
        and not (
            each.max.replace(tzinfo=None) >= period.start
            and each.min.replace(tzinfo=None) < period.end
        )
        for each in groups
    )


def _refuse_lost_columns(tables: Mapping[Path, Columns], dispensable: Iterable[str]) -> None:
    """A column may begin part-way. One that ends would read as a run of missing values."""
    had: dict[str, Path] = {}
    for file, table in tables.items():
        waived = {*dispensable, *matching_names(had, dispensable)}
        for name in (name for name in had if name not in table and name not in waived):
            raise InputError(f"{file} has lost the column {name!r}, which {had[name].name} has.")
        had |= dict.fromkeys(table, file)
