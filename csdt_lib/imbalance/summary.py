"""What the imbalance stage did, as plain data for the run's record."""

from pydantic import BaseModel, ConfigDict

from csdt_lib.settings import Imbalance


class Balance(BaseModel):
    """The training rows of each class before and after resampling."""

    model_config = ConfigDict(frozen=True)

    method: Imbalance
    description: str
    positives_before: int
    negatives_before: int
    positives_after: int
    negatives_after: int
