"""The first stages: find the night's files, and make one stored table of them."""

from datetime import datetime
from pathlib import Path

import pandas as pd
from prefect.blocks.system import Secret
from pydantic import BaseModel

from csdt.data_contracts.contract import Contract
from csdt.tasks.data import FACTS, TABLE, Facts, read
from csdt.tasks.examples import Source
from csdt.tasks.home import scratch_folders
from csdt.tasks.stage import cached_stage, stage
from csdt_lib.errors import InputError
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.operation import ServiceSettings
from csdt_lib.sources import gathering
from csdt_lib.sources.files import Locator, digests_of, joint_sha256, not_outside
from csdt_lib.sources.gathering import Night
from csdt_lib.sources.plan import Period, Plan, midnight
from csdt_lib.store.layout import read_json, write_json
from csdt_lib.tables.mapped import map_table, save_columns

WITHHELD = "withheld.arrows"


class Found(BaseModel):
    """Files as they were at one moment."""

    paths: list[Path] = []
    digests: dict[str, str] = {}

    @classmethod
    def at(cls, paths: list[Path]) -> "Found":
        return cls(paths=paths, digests=digests_of(paths) if paths else {})


class Tonight(BaseModel):
    """A run's rows as one stored table, and where they came from."""

    settings: TrainSettings
    """With the date and the start of the trial settled."""
    table: Source
    facts: Facts
    digests: dict[str, str]

    @property
    def sha256(self) -> str:
        return joint_sha256(self.digests)

    def withheld(self) -> pd.DataFrame | None:
        return map_table(self.table.path.with_name(WITHHELD)) if self.facts.trial_from else None


def tonights_rows(
    settings: TrainSettings, contract: Contract | None, live_until: datetime | None = None
) -> Tonight:
    """`live_until` is the time of the live model's newest row."""
    if settings.time:
        settings = settings.model_copy(update={"as_of": settings.run_date})
    if gathering.is_plain(settings):
        file = Source.at(settings.data)
        folder, digests = read(file, contract, settings.hints), {file.path.name: file.sha256}
    else:
        plan, night = Plan.of(settings), Night.of(settings, live_until)
        with scratch_folders() as scratch:
            locate = Locator(settings.database, password_of(settings), scratch)
            payments, chargebacks = fetch(locate, plan, night)
            folder = gather(payments, chargebacks, plan, night, contract)
        digests = payments.digests | {f"labels/{k}": v for k, v in chargebacks.digests.items()}
    facts = read_json(Facts, folder / FACTS)
    return Tonight(
        settings=settings.model_copy(update={"trial_from": facts.trial_from}),
        table=Source.at(folder / TABLE),
        facts=facts,
        digests=digests,
    )


def password_of(settings: ServiceSettings) -> str | None:
    if settings.password_secret is None:
        return None
    try:
        return str(Secret.load(settings.password_secret).get())  # type: ignore[union-attr]
    except ValueError as error:
        raise InputError(
            f"The Prefect server has no secret {settings.password_secret!r}."
        ) from error


@stage("Find the data")
def fetch(locate: Locator, plan: Plan, night: Night) -> tuple[Found, Found]:
    period = night.period(plan)
    files = locate(plan.data, period.with_slack())
    reported = Period(period.start, midnight(night.as_of)).with_slack()
    return (
        Found.at(not_outside(files, plan.time, period) if plan.time else files),
        Found.at(locate(plan.labels, reported) if plan.labels else []),
    )


@cached_stage("Gather the rows", unused={"paths", "data", "labels"})
def gather(
    folder: Path,
    payments: Found,
    chargebacks: Found,
    plan: Plan,
    night: Night,
    contract: Contract | None,
) -> None:
    known = contract.columns if contract else {}
    found = gathering.gather(payments.paths, chargebacks.paths, plan, night, known)
    if any(Found.at(files.paths) != files for files in (payments, chargebacks)):
        raise InputError(f"{plan.data} changed while it was being read. Run again.")
    for name, table in [(TABLE, found.rows), (WITHHELD, found.withheld)]:
        save_columns(folder / name, (column for _, column in table.items()))
    facts = Facts(spellings=found.spellings, trial_from=found.trial_from, notes=found.notes)
    write_json(facts, folder / FACTS)
