"""What a training table must be like, and its stored form, `contract.json`."""

from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from csdt_lib.errors import InputError
from csdt_lib.tables.columns import is_text, kind_of, level_names
from csdt_lib.tables.labels import Label

Kind = Literal["number", "text", "time"]


class Terms(BaseModel):
    """The columns that must be there, and a Great Expectations suite over their values.

    Kinds are kept beside the suite because its type expectations reject categories, nullable
    numbers and time zones, which are all the same to a model.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    format_version: Literal[1] = 1
    columns: dict[str, Kind]
    expectations: tuple[dict[str, Any], ...]

    @property
    def text_columns(self) -> tuple[str, ...]:
        return tuple(name for name, kind in self.columns.items() if kind == "text")


class Contract(Terms):
    """The terms, and the classes, of which one is positive for as long as they hold."""

    target: str
    classes: tuple[Label, ...]
    positive: Label

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"


def contract_kind(column: pd.Series) -> Kind:
    """True and false count as numbers: another export may write them as 1 and 0."""
    kind = kind_of(column)
    return "number" if kind == "flag" else kind


def blanks_as_missing(table: pd.DataFrame) -> pd.DataFrame:
    """The table as a model sees it, to which blank text is no value at all."""
    seen = table.copy(deep=False)
    for name, column in table.items():
        if is_text(column):
            seen[name] = column.where(level_names(column)[0] >= 0)
    return seen


def load_contract(path: Path) -> Contract:
    if not path.is_file():
        raise InputError(f"There is no contract file {path}.")
    try:
        return Contract.model_validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format_version",):
            raise InputError(f"The contract {path} was written by a newer csdt.") from error
        where = "".join(f"{part}: " for part in first["loc"])
        raise InputError(f"The contract {path} is damaged. {where}{first['msg']}.") from error
