"""How a table is read, and what it must be like."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from csdt_lib.settings.base import Flag, Settings

DATA = "Data"
LabelText = Annotated[str, BeforeValidator(str)]


class IntakeSettings(Settings):
    target: Annotated[str, Flag(DATA, "The column of labels.", "COL")]
    positive: Annotated[
        LabelText | None, Flag(DATA, "The label to catch; by default the rarer one.", "LABEL")
    ] = None
    allow: Annotated[tuple[str, ...], Flag(DATA, "A private column to learn from.", "COL")] = ()
    contract: Annotated[
        Path | None, Flag(DATA, "A contract.json to meet; by default one is inferred.")
    ] = None
