"""How a model is judged."""

from typing import Annotated, Literal

from pydantic import Field

from csdt_lib.settings.base import Flag, Settings

EVALUATION = "Evaluation"
Estimation = Literal["kfold", "bootstrap"]


class EstimationSettings(Settings):
    estimation: Annotated[Estimation, Flag(EVALUATION, "How rows are held out.")] = "kfold"
    folds: Annotated[int, Flag(EVALUATION, "For kfold.")] = Field(5, ge=2, le=100)
    bootstrap_rounds: Annotated[int, Flag(EVALUATION, "For the .632 bootstrap.")] = Field(
        20, ge=2, le=1000
    )
