"""Queries in, and scores out, through SQLAlchemy. No message quotes a password or a row."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import sqlalchemy as sa

from csdt_lib.errors import InputError
from csdt_lib.settings.operation import PASSWORD_VARIABLE

ROWS_PER_PART = 100_000


@dataclass(frozen=True)
class Database:
    url: str
    password: str | None = field(default=None, repr=False)

    @classmethod
    def at(cls, url: str | None, password: str | None, user: str) -> Self:
        if url is None:
            raise InputError(f"{user} needs --database, such as postgresql://user@host/name.")
        return cls(url, password)

    def fetch(self, query: Path, folder: Path, start: datetime, end: datetime) -> None:
        """Save a query's rows in `folder` as Parquet files. It may use `:start` and `:end`."""
        with self._connected(must_exist=True) as connection:
            # SQLite keeps times as text.
            spelt = str if connection.dialect.name == "sqlite" else lambda moment: moment
            result = connection.execution_options(yield_per=ROWS_PER_PART).execute(
                sa.text(query.read_text("utf-8-sig")), {"start": spelt(start), "end": spelt(end)}
            )
            names, number = list(result.keys()), 0
            while (rows := result.fetchmany(ROWS_PER_PART)) or not number:
                columns = list(zip(*rows, strict=True)) or [()] * len(names)
                part = pa.table(list(map(_as_array, names, columns)), names)
                pyarrow.parquet.write_table(part, folder / f"{query.stem}-{number:06}.parquet")
                number += 1

    @contextmanager
    def writer(
        self, table: str, key: Mapping[str, str]
    ) -> Iterator[Callable[[pd.DataFrame], None]]:
        """Add rows marked with `key` to a table, in place of any so marked: all, or none."""
        schema, _, name = table.rpartition(".")
        with self._connected() as connection, connection.begin():
            if sa.inspect(connection).has_table(name, schema or None):
                known = sa.table(name, *map(sa.column, key), schema=schema or None)
                connection.execute(known.delete().filter_by(**key))

            def write(rows: pd.DataFrame) -> None:
                rows.assign(**key).to_sql(
                    name, connection, schema=schema or None, if_exists="append", index=False
                )

            yield write

    @contextmanager
    def _connected(self, must_exist: bool = False) -> Iterator[sa.Connection]:
        password = self.password or os.environ.get(PASSWORD_VARIABLE)
        engine = self._engine(password, must_exist)
        try:
            with engine.connect() as connection:
                yield connection
        except (sa.exc.SQLAlchemyError, pd.errors.DatabaseError) as wrapped:
            error = wrapped.__cause__ if isinstance(wrapped, pd.errors.DatabaseError) else wrapped
            cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
            cause = cause.replace(password, "***") if password else cause
            fault = ConnectionError if _may_pass(error, engine) else InputError
            raise fault(f"The database {self.url} says: {cause}") from None

    def _engine(self, password: str | None, must_exist: bool) -> sa.Engine:
        try:
            url = sa.make_url(self.url)
            if url.get_backend_name() != "sqlite":
                url = url.set(password=password)
            elif must_exist and not Path(url.database or "").is_file():
                raise InputError(f"There is no database file {url.database}.")
            return sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        except (sa.exc.ArgumentError, ImportError, ValueError) as error:
            raise InputError(f"Cannot open the database: {error}") from None


def _may_pass(error: BaseException | None, engine: sa.Engine) -> bool:
    """SQLite calls a misspelt table an operational error too."""
    if not isinstance(error, sa.exc.OperationalError):
        return False
    return engine.dialect.name != "sqlite" or "locked" in str(error.orig)


def _as_array(name: str, cells: tuple[object, ...]) -> pa.Array:
    try:
        array = pa.array(cells)
    except (pa.ArrowException, OverflowError):
        raise InputError(f"The query's column {name!r} mixes types. Cast it to one.") from None
    if isinstance(array.type, pa.BaseExtensionType):  # a UUID
        return pa.array([None if cell is None else str(cell) for cell in cells])
    return array
