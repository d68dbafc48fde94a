"""Whether a run went live and why, as `run.json` and the report tell it."""

import shlex
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

Outcome = Literal["promoted", "refused", "awaiting approval"]


class Plain(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Showing(Plain):
    """How one side did in the trial."""

    refitted: bool
    """The model had learnt from the trial's rows, so its recipe was refitted without them."""
    alerts: int
    money_saved: float
    savings: float | None


class Trial(Plain):
    """The challenger and the live model, on the same rows."""

    which_rows: str
    rows: int
    positives: int
    margin: float
    challenger: Showing
    champion: Showing
    decisions_changed: int


class Changes(Plain):
    """How the challenger's rules differ from the live model's."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    moved: tuple[tuple[str, str], ...]
    """Rules of the same tests with nearby cuts or another value: as they were, and as they are."""
    unchanged: int
    columns_added: tuple[str, ...]
    columns_removed: tuple[str, ...]


class Promotion(Plain):
    outcome: Outcome
    reasons: tuple[str, ...]
    champion: str | None = None
    """The run that was live when this one was judged."""
    trial: Trial | None = None
    changes: Changes | None = None

    @property
    def headline(self) -> str:
        return {
            "promoted": "This model went live.",
            "refused": "This model was refused, and did not go live.",
            "awaiting approval": "This model passed, and awaits a person's approval.",
        }[self.outcome]

    def describe(self, run: str, store: Path) -> list[str]:
        promote = f"csdt models promote {shlex.quote(str(store))} {run}"
        first, *last = {
            "promoted": [f"Run {run} is now the live model."],
            "refused": [
                f"Run {run} was refused, and is not the live model.",
                f'To make it live anyway: {promote} --why "..."',
            ],
            "awaiting approval": [f"Run {run} awaits approval.", f"To give it: {promote}"],
        }[self.outcome]
        return [first, *(f"  {reason}" for reason in self.reasons), *last]
