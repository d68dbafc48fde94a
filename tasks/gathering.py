"""The stages before reading: find the night's files, and make one table of them."""

from datetime import datetime
from pathlib import Path

from prefect.blocks.system import Secret
from pydantic import BaseModel

from csdt.tasks.data import Source
from csdt.tasks.home import scratch_folders
from csdt.tasks.stage import cached_stage, stage
from csdt_lib.errors import InputError
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.operation import ServiceSettings
from csdt_lib.sources import gathering
from csdt_lib.sources.files import Locator, digests_of, joint_sha256, not_outside
from csdt_lib.sources.gathering import Night
from csdt_lib.sources.plan import Period, Plan, midnight
from csdt_lib.tables.spellings import NO_HINTS, Hints, Spelling

ROWS, WITHHELD, FACTS = "rows.parquet", "withheld.parquet", "facts.json"


class Found(BaseModel):
    """Files as they were at one moment."""

    paths: list[Path] = []
    digests: dict[str, str] = {}

    @classmethod
    def at(cls, paths: list[Path]) -> "Found":
        return cls(paths=paths, digests=digests_of(paths) if paths else {})


class Facts(BaseModel):
    trial_from: datetime | None = None
    spellings: dict[str, Spelling] | None = None
    notes: tuple[str, ...] = ()


class Tonight(BaseModel):
    """A run's rows as one file, and where they came from."""

    settings: TrainSettings
    """With the date and the start of the trial settled."""
    rows: Source
    origin: Source
    digests: dict[str, str]
    withheld: Path | None = None
    facts: Facts = Facts()

    @property
    def hints(self) -> Hints:
        """Gathered rows have been read by the user's hints already."""
        return self.settings.hints if self.facts.spellings is None else NO_HINTS


def tonights_rows(settings: TrainSettings, live_until: datetime | None = None) -> Tonight:
    """A plain file is used where it is. `live_until` is the live model's newest row."""
    if settings.time:
        settings = settings.model_copy(update={"as_of": settings.run_date})
    if gathering.is_plain(settings):
        file = Source.at(settings.data)
        return Tonight(
            settings=settings, rows=file, origin=file, digests={file.path.name: file.sha256}
        )

    plan = Plan.of(settings)
    night = Night.of(settings, live_until)
    with scratch_folders() as scratch:
        locate = Locator(settings.database, password_of(settings), scratch)
        payments, chargebacks = fetch(locate, plan, night)
        folder = gather(payments, chargebacks, plan, night)
    facts = Facts.model_validate_json((folder / FACTS).read_bytes())
    digests = payments.digests | {
        f"labels/{name}": sha for name, sha in chargebacks.digests.items()
    }
    rows = Source.at(folder / ROWS)
    return Tonight(
        settings=settings.model_copy(update={"trial_from": facts.trial_from}),
        rows=rows,
        origin=rows.model_copy(update={"path": settings.data, "sha256": joint_sha256(digests)}),
        digests=digests,
        withheld=folder / WITHHELD if facts.trial_from else None,
        facts=facts,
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
def gather(folder: Path, payments: Found, chargebacks: Found, plan: Plan, night: Night) -> None:
    gathered = gathering.gather(payments.paths, chargebacks.paths, plan, night)
    if any(Found.at(found.paths) != found for found in (payments, chargebacks)):
        raise InputError(f"{plan.data} changed while it was being read. Run again.")
    gathered.rows.to_parquet(folder / ROWS, index=False)
    gathered.withheld.to_parquet(folder / WITHHELD, index=False)
    facts = Facts(
        trial_from=gathered.trial_from, spellings=gathered.spellings, notes=gathered.notes
    )
    (folder / FACTS).write_bytes(facts.model_dump_json().encode())
