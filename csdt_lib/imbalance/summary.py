"""What the imbalance stage did, as plain data for the run's record."""

from pydantic import BaseModel, ConfigDict

from csdt_lib.settings.preparation import Imbalance
from csdt_lib.tables.columns import Flags

_CORRECTED = "Probabilities are corrected back to the true base rate."
_DESCRIPTIONS = {
    "threshold": "Threshold moving: no row was resampled, and each gets its cheapest decision.",
    "over": f"Oversampling: SMOTE added synthetic rows of the rare class. {_CORRECTED}",
    "under": f"Undersampling: a random part of the common class was kept. {_CORRECTED}",
    "hybrid": "Hybrid sampling: SMOTE added rows of the rare class, and a random part of the "
    f"common class was kept. {_CORRECTED}",
}


class Balance(BaseModel):
    """The training rows of each class before and after resampling."""

    model_config = ConfigDict(frozen=True)

    method: Imbalance
    description: str
    positives_before: int
    negatives_before: int
    positives_after: int
    negatives_after: int

    @classmethod
    def of(cls, method: Imbalance, before: Flags, after: Flags) -> "Balance":
        """`before` and `after` mark the positive rows."""
        return cls(
            method=method,
            description=_DESCRIPTIONS[method],
            positives_before=int(before.sum()),
            negatives_before=int((~before).sum()),
            positives_after=int(after.sum()),
            negatives_after=int((~after).sum()),
        )
