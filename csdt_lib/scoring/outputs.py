"""Where scores go, and the record of which model gave them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from csdt_lib.errors import InputError
from csdt_lib.scoring.drift import Drift
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.store.history import Entry, read_history
from csdt_lib.store.layout import HISTORY, is_within_runs
from csdt_lib.store.writing import append
from csdt_lib.tables.writing import table_writer


class Scored(BaseModel):
    """What one scoring run did. `expected_saving` is the sum over the alerts."""

    model: Path
    model_sha256: str
    data: Path
    data_sha256: str
    written: dict[str, str | None]
    """Each file with its SHA-256, and any table."""
    rows: int
    alerts: int
    expected_saving: float
    budget: int | None
    beyond_budget: int
    unseen_levels: dict[str, int]
    waiting: int
    """The rows that were told to fetch a look-up."""
    drift: Drift | None
    notes: tuple[str, ...] = ()

    @property
    def warnings(self) -> list[str]:
        return [*(self.drift.findings if self.drift else ()), *self.notes]

    def describe(self) -> list[str]:
        lines = [
            f"Scored {self.rows:,} rows with {self.model}",
            f"Alerts: {self.alerts:,}, expected to save {self.expected_saving:,.0f}",
        ]
        if self.waiting:
            lines.append(f"Rows with a look-up to fetch, and a provisional score: {self.waiting:,}")
        if self.budget:
            lines.append(f"Beyond {self.budget:,} cases a day, and passed: {self.beyond_budget:,}")
        lines += [
            f"Levels of {column!r} not seen in training: {rows:,} of the rows"
            for column, rows in self.unseen_levels.items()
        ]
        if self.drift and not self.drift.findings:
            lines.append("The columns, the scores and the alert rate look as in training.")
        return [*lines, *self.warnings, *(f"Written: {place}" for place in self.written)]


def refuse_overwriting(settings: ScoreSettings, inputs: list[Path]) -> None:
    outs = [path for path in (settings.out, settings.queue) if path]
    if not outs and not settings.table:
        raise InputError("Say where the scores go: --out FILE, --queue FILE or --table NAME.")
    if len({out.resolve() for out in outs}) < len(outs):
        raise InputError("--out and --queue name the same file.")
    for out in outs:
        if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
            raise InputError(f"Will not write the scores over their own input, {out}.")
        if any(
            out.resolve().is_relative_to(path.resolve()) or out.match(str(path)) for path in inputs
        ):
            raise InputError(f"Will not write the scores to {out}: they would be read as data.")
        if is_within_runs(out):
            raise InputError(f"Will not write the scores to {out}: finished runs never change.")


@contextmanager
def score_writer(
    settings: ScoreSettings, password: str | None, key: Callable[[], Mapping[str, str]]
) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Writes to the file and to the table. In the table, rows are marked with `key`."""
    with ExitStack() as stack:
        writers = [stack.enter_context(table_writer(settings.out))] if settings.out else []
        if settings.table:
            from csdt_lib.sources.database import Database  # only now is SQLAlchemy worth loading

            database = Database.at(settings.database, password, "--table")
            writers.append(stack.enter_context(database.writer(settings.table, key())))

        def write(scores: pd.DataFrame) -> None:
            for each in writers:
                each(scores)

        yield write


def recorded(scored: Scored) -> Scored:
    """Add a line to the history of the model's store, if it is in one."""
    run = scored.model.resolve().parent
    store = run.parent.parent
    if not (store / HISTORY).is_file() or run.name not in read_history(store).trained:
        return scored
    why = f"{scored.alerts:,} alerts in {scored.rows:,} rows of {scored.data.name}."
    details = scored.model_dump(mode="json", exclude={"model"})
    entry = Entry(
        event="scored", run=run.name, why=" ".join([why, *scored.warnings]), details=details
    )
    try:
        append(store, [entry])
    except OSError as error:  # a full or read-only store must not stop the day's review
        note = f"The history of {store} has no record of this scoring: {error.strerror}."
        return scored.model_copy(update={"notes": (*scored.notes, note)})
    return scored
