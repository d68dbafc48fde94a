"""What the reduction stage decided, as plain data for the run's record."""

from pydantic import BaseModel, ConfigDict

from csdt_lib.costs.costs import Label
from csdt_lib.settings.preparation import Reduct


class Proposal(BaseModel):
    """What the search found, whether or not it was adopted. Figures are of the rows searched."""

    model_config = ConfigDict(frozen=True)

    method: Reduct
    significance: dict[str, float]  # of each column of the reduct
    class_dependency: tuple[tuple[Label, float], ...]
    redundant: tuple[str, ...]  # left out, though each tells something alone
    uninformative: tuple[str, ...]  # left out, and each tells nothing clear alone

    @property
    def reduct(self) -> tuple[str, ...]:
        return tuple(self.significance)


class Reduction(BaseModel):
    """The columns that the learner may test, and why. Ignored columns are in neither list."""

    model_config = ConfigDict(frozen=True)

    kept: tuple[str, ...]
    dropped: tuple[str, ...] = ()
    why: str
    proposal: Proposal | None = None
    savings_with_reduct: float | None = None
    savings_with_all: float | None = None
    """Both savings are from the same held-out training rows."""

    def undone(self) -> "Reduction":
        return Reduction(kept=self.kept + self.dropped, why="All columns are kept, to compare.")
