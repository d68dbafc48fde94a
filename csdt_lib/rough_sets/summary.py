"""What the reduction stage decided, as plain data for the run's record."""

from pydantic import BaseModel, ConfigDict


class Reduction(BaseModel):
    """The columns that the learner may test, and why. Ignored columns are in neither list."""

    model_config = ConfigDict(frozen=True)

    kept: tuple[str, ...]
    dropped: tuple[str, ...] = ()
    why: str
    reduct: tuple[str, ...] | None = None
    """What the search proposed, whether or not it was adopted; None if there was no search."""
    savings_with_reduct: float | None = None
    savings_with_all: float | None = None
    """Both savings come from quick fits, on the same held-out training rows."""

    def undone(self) -> "Reduction":
        return Reduction(kept=self.kept + self.dropped, why="All columns are kept, to compare.")
