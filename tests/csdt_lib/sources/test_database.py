import socket
import traceback
from datetime import datetime

import pandas as pd
import pytest
import sqlalchemy as sa
from nights import raw_payments
from postgres import postgres_url  # noqa: F401
from pydantic import ValidationError

from csdt_lib.errors import InputError
from csdt_lib.settings.operation import PASSWORD_VARIABLE, ServiceSettings
from csdt_lib.sources import database as module
from csdt_lib.sources.database import Database

DAY = datetime(2026, 1, 2), datetime(2026, 1, 3)


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request, tmp_path):
    is_file = request.param == "sqlite"
    url = f"sqlite:///{tmp_path}/db" if is_file else request.getfixturevalue("postgres_url")
    return sa.create_engine(url, poolclass=sa.NullPool)


@pytest.fixture
def database(engine, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, engine.url.password or "")
    return Database(str(engine.url).replace(":***", ""))


@pytest.fixture
def fetch(tmp_path):
    def rows_of(database, query):
        (tmp_path / "query.sql").write_text(query)
        (folder := tmp_path / "rows").mkdir(exist_ok=True)
        database.fetch(tmp_path / "query.sql", folder, *DAY)
        return pd.concat(map(pd.read_parquet, sorted(folder.iterdir())))

    return rows_of


def test_a_query_is_bounded_and_fetched_in_parts(engine, database, fetch, monkeypatch):
    monkeypatch.setattr(module, "ROWS_PER_PART", 30)
    payments = raw_payments(days=3, per_day=100)
    payments.loc[[0, 1], "time"] = DAY
    payments.to_sql("payments", engine, index=False, if_exists="replace")
    rows = fetch(database, "select * from payments where time >= :start and time < :end order by 1")
    assert rows.amount.tolist() == payments.amount[payments.time.between(*DAY, "left")].tolist()


def test_scoring_the_same_data_again_replaces_its_rows_whole_or_not_at_all(engine, database):
    def save(data, *values, fail=False):
        with database.writer('the "scores"', {"data": data}) as write:
            for value in values:
                write(pd.DataFrame({"reason; --": [value]}))
            if fail:
                raise InputError("The contract failed.")

    save("monday", "a", "b"), save("tuesday", "c"), save("monday", "it's")
    with pytest.raises(InputError):
        save("tuesday", "d", fail=True)
    rows = pd.read_sql_table('the "scores"', engine).to_numpy().tolist()
    assert sorted(rows) == [["c", "tuesday"], ["it's", "monday"]]


def test_a_wrong_query_is_bad_input(engine, database, fetch):
    engine.connect().close()
    with pytest.raises(InputError, match="nowhere"):
        fetch(database, "select * from nowhere")


def test_a_server_that_is_down_may_come_back_and_the_password_stays_unsaid(fetch):
    password = "hunter" + "2"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        database = Database(f"postgresql://me@127.0.0.1:{deaf.getsockname()[1]}/x", password)
        with pytest.raises(ConnectionError) as failure:
            fetch(database, "select 1")
    assert password not in "".join(traceback.format_exception(failure.value)) + repr(database)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@host/x",
        "postgresql://me@host/x?password=hunter2",
        "mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD%3Dhunter2",
    ],
)
def test_a_password_in_the_settings_is_refused_unquoted(url):
    with pytest.raises(ValidationError, match=PASSWORD_VARIABLE) as failure:
        ServiceSettings(database=url)
    assert "hunter2" not in str(failure.value)
