"""One run of scoring."""

from datetime import date
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from csdt_lib.settings.base import Flag
from csdt_lib.settings.intake import ReadingSettings
from csdt_lib.settings.operation import SOURCE, Data, ServiceSettings, Zone

OUTPUT = "Output"
BUDGET = "Budget"
AS_TRAINED = "as in training"


class ApplyingSettings(ReadingSettings):
    """A saved model, and new rows to put before it."""

    model: Annotated[Path, Flag(SOURCE, "A store, a run folder or a model.json.", is_argument=True)]
    data: Data
    history: Annotated[
        Path | None, Flag(SOURCE, "Earlier rows, for history features.", default=AS_TRAINED)
    ] = None
    labels: Annotated[Path | None, Flag(SOURCE, "A table of chargebacks.", default=AS_TRAINED)] = (
        None
    )
    budget: Annotated[int | None, Flag(BUDGET, "The most alerts a day.", default=AS_TRAINED)] = (
        Field(None, ge=1)
    )


class ScoreSettings(ApplyingSettings, ServiceSettings):
    out: Annotated[Path | None, Flag(OUTPUT, "The .csv, .parquet or .xlsx to write.", "FILE")] = (
        None
    )
    table: Annotated[str | None, Flag(OUTPUT, "A table of the database to add to.", "NAME")] = None
    queue: Annotated[Path | None, Flag(OUTPUT, "The alerts alone, best first.", "FILE")] = None
    keep: Annotated[tuple[str, ...], Flag(OUTPUT, "A column to copy, beside ids.", "COL")] = ()

    time: Annotated[str | None, Flag(BUDGET, "When each row happened.", "COL", AS_TRAINED)] = None
    group: Annotated[str | None, Flag(BUDGET, "Each row's card.", "COL", AS_TRAINED)] = None

    day: Annotated[
        date | None, Flag(SOURCE, "Fills {day} in paths, and bounds a query.", "DATE", "yesterday")
    ] = None
    timezone: Annotated[Zone | None, Flag(SOURCE, "Where days begin.", "ZONE", AS_TRAINED)] = None

    @property
    def needs_prefect(self) -> bool:
        return bool(self.dask or self.notify or self.password_secret)

    def on(self, day: date) -> Self:
        """With `day` settled, and in place of {day} in each path."""
        paths = {
            name: Path(str(value).replace("{day}", str(day)))
            for name, value in self
            if isinstance(value, Path)
        }
        return self.model_copy(update=paths | {"day": day})
