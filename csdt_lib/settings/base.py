"""What every group of settings shares. A field with a `Flag` is also a flag of the command."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


@dataclass(frozen=True)
class Flag:
    """How `--help` shows a setting."""

    panel: str
    help: str
    metavar: str | None = None
    default: object = None  # to show, where the field's own is None
    is_argument: bool = False
