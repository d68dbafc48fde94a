"""Where a run finds its rows, where its result goes, and what it takes to go live."""

import re
from datetime import date, datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, NaiveDatetime

from csdt_lib.settings.base import Flag, Settings
from csdt_lib.settings.durations import Span
from csdt_lib.settings.features import Features

RUN = "Run"
SOURCE = "Sources"
PROMOTION = "Promotion"
PASSWORD_VARIABLE = "CSDT_DATABASE_PASSWORD"

_PASSWORD = re.compile(r"://[^/:]*:.*@|(pass\w*|pwd|token|secret|private_key)(=|%3d)", re.I)


def _holds_no_password(url: str) -> str:
    if _PASSWORD.search(url):
        raise ValueError(
            f"settings are recorded, so put the password in {PASSWORD_VARIABLE} or in a Prefect "
            "secret (--password-secret)"
        )
    return url


def _is_a_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("name a time zone, such as UTC or Europe/Berlin") from None
    return name


def _is_workers_or_scheduler(text: str) -> str:
    if not re.fullmatch(r"[1-9]\d{0,2}|\w+://.+", text):
        raise ValueError("give a number of workers, or a scheduler such as tcp://host:8786")
    return text


def today(timezone: str) -> date:
    return datetime.now(ZoneInfo(timezone)).date()


DatabaseUrl = Annotated[str, AfterValidator(_holds_no_password)]
Zone = Annotated[str, AfterValidator(_is_a_zone)]
Workers = Annotated[str, BeforeValidator(str), AfterValidator(_is_workers_or_scheduler)]
Data = Annotated[
    Path, Flag(SOURCE, "A file, a folder or glob of files, or a .sql query.", is_argument=True)
]
Database = Annotated[
    DatabaseUrl | None, Flag(SOURCE, "The SQLAlchemy URL for .sql files; no password.", "URL")
]


class ServiceSettings(Settings):
    """What training and scoring reach beyond this machine's files."""

    model_config = ConfigDict(hide_input_in_errors=True)  # it may be a password

    database: Database = None
    password_secret: Annotated[
        str | None,
        Flag(
            SOURCE,
            "A Prefect secret with the database's password.",
            "NAME",
            f"${PASSWORD_VARIABLE}",
        ),
    ] = None
    dask: Annotated[
        Workers | None, Flag(RUN, "A number of Dask workers, or a scheduler's address.", "N|URL")
    ] = None
    notify: Annotated[
        str | None, Flag(RUN, "A Prefect block to tell of a bad night.", "TYPE/NAME")
    ] = None


class OperationSettings(ServiceSettings):
    data: Data
    out: Annotated[Path, Flag(RUN, "Where runs are kept.", "STORE")]

    window: Annotated[
        Span | None, Flag(SOURCE, "How much of the labelled past to use.", "SPAN", "all")
    ] = None
    as_of: Annotated[
        date | None, Flag(SOURCE, "Use only what was known when this day began.", "DATE", "today")
    ] = None
    timezone: Annotated[Zone, Flag(SOURCE, "Where days begin.", "ZONE")] = "UTC"
    labels: Annotated[Path | None, Flag(SOURCE, "A table of chargebacks, given as DATA is.")] = None
    label_id: Annotated[str | None, Flag(SOURCE, "The payment's id in both tables.", "COL")] = None
    label_time: Annotated[str | None, Flag(SOURCE, "When each chargeback came.", "COL")] = None
    blocked: Annotated[
        str | None, Flag(SOURCE, "True where a payment was blocked, and so has no label.", "COL")
    ] = None
    features: Features = Features()

    budget: Annotated[int | None, Flag(PROMOTION, "The most alerts a day, one per group.")] = Field(
        None, ge=1
    )
    trial: Annotated[
        Span | None, Flag(PROMOTION, "The newest period, to judge on.", "SPAN", "a tenth of rows")
    ] = None
    trial_from: Annotated[
        NaiveDatetime | None, Flag(PROMOTION, "The trial's exact start, to repeat a run.", "TIME")
    ] = None
    margin: Annotated[float, Flag(PROMOTION, "How much lower savings may be, and go live.")] = (
        Field(0.05, ge=0, le=1)
    )
    approval: Annotated[bool, Flag(PROMOTION, "A person must promote each model.")] = False

    @property
    def run_date(self) -> date:
        return self.as_of or today(self.timezone)
