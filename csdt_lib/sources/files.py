"""The files that a setting means: one, a folder, a glob, or the saved rows of a query."""

import glob
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import pyarrow as pa

from csdt_lib.errors import InputError
from csdt_lib.sources.plan import Period
from csdt_lib.tables.formats.c50 import files as c50_files
from csdt_lib.tables.names import name_in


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


@contextmanager
def naming(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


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
