"""What the imbalance stage did, as plain data for the run's record."""

from pydantic import BaseModel, ConfigDict

from csdt_lib.costs.costs import Label
from csdt_lib.settings.preparation import Imbalance, Threshold


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class ClassRows(_Record):
    """A class's training rows. In an ensemble, `after` is what each member or round sees."""

    label: Label
    before: int
    after: int


class Trial(_Record):
    """One sampler against none, on the same held-out training rows."""

    method: Imbalance
    rows: int
    money_gained: float
    money_needed: float  # for the gain to be clear


class Cutoff(_Record):
    """The threshold that was set, and what it did on the validation rows, if it needed any."""

    threshold: float | None  # None where the costs have no break-even risk
    rows: int = 0
    share_flagged: float | None = None
    savings: float | None = None
    savings_per_row: float | None = None  # had each row had its own cheapest decision


class Balance(_Record):
    method: Imbalance  # as used, so never auto
    classes: tuple[ClassRows, ...]
    trials: tuple[Trial, ...] | None = None  # None unless the choice was automatic
    rule: Threshold = "per_row"
    alert_share: float | None = None
    cutoff: Cutoff | None = None  # known once the model is
