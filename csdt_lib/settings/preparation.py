"""What is done to the training rows and columns before the model learns from them."""

from typing import Annotated, Literal

from csdt_lib.settings.base import Flag, Settings

PREPARATION = "Preparation"
Imbalance = Literal["threshold", "over", "under", "hybrid"]


class PreparationSettings(Settings):
    imbalance: Annotated[Imbalance, Flag(PREPARATION, "Move the threshold, or resample.")] = (
        "threshold"
    )
    reduce: Annotated[bool, Flag(PREPARATION, "Drop columns that save no money.")] = True
