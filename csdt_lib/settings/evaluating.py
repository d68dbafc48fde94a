"""One evaluation of a saved model on newly labelled rows."""

from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field

from csdt_lib.settings.base import Flag
from csdt_lib.settings.estimation import EVALUATION, JudgingSettings
from csdt_lib.settings.intake import ReadingSettings
from csdt_lib.settings.operation import SOURCE, DatabaseUrl
from csdt_lib.settings.scoring import AS_TRAINED


class EvaluateSettings(ReadingSettings, JudgingSettings):
    model_config = ConfigDict(hide_input_in_errors=True)  # it may be a password

    model: Annotated[Path, Flag(SOURCE, "A store, a run folder or a model.json.", is_argument=True)]
    data: Annotated[
        Path, Flag(SOURCE, "A file, a folder or glob of files, or a .sql query.", is_argument=True)
    ]
    target: Annotated[str | None, Flag(EVALUATION, "The labels.", "COL", AS_TRAINED)] = None
    budget: Annotated[int | None, Flag(EVALUATION, "The most alerts a day.", None, AS_TRAINED)] = (
        Field(None, ge=1)
    )
    out: Annotated[Path | None, Flag(EVALUATION, "A new .json for every figure.", "FILE")] = None
    history: Annotated[
        Path | None, Flag(SOURCE, "Earlier rows, for history features.", default=AS_TRAINED)
    ] = None
    labels: Annotated[Path | None, Flag(SOURCE, "Chargebacks.", default=AS_TRAINED)] = None
    database: Annotated[DatabaseUrl | None, Flag(SOURCE, "For .sql files.", "URL")] = None
