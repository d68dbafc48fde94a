"""One evaluation of a saved model on newly labelled rows."""

from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict

from csdt_lib.settings.base import Flag
from csdt_lib.settings.estimation import EVALUATION, JudgingSettings
from csdt_lib.settings.operation import Database
from csdt_lib.settings.scoring import AS_TRAINED, ApplyingSettings


class EvaluateSettings(ApplyingSettings, JudgingSettings):
    model_config = ConfigDict(hide_input_in_errors=True)  # it may be a password

    target: Annotated[str | None, Flag(EVALUATION, "The column of labels.", "COL", AS_TRAINED)] = (
        None
    )
    out: Annotated[Path | None, Flag(EVALUATION, "A new .json for every figure.", "FILE")] = None
    database: Database = None
