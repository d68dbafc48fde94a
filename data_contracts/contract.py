"""What a table must be like, and its stored form, `contract.json`."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from csdt_lib.errors import InputError
from csdt_lib.tables.columns import is_text, kind_of, level_names
from csdt_lib.tables.labels import Label
from csdt_lib.tables.spellings import Kind, Spelling


class Expectation(BaseModel):
    """One expectation of a Great Expectations suite, in that library's stored form."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    type: str
    kwargs: dict[str, Any] = {}
    description: str | None = None
    meta: dict[str, Any] = {}

    @property
    def column(self) -> str | None:
        return str(self.kwargs["column"]) if "column" in self.kwargs else None

    @property
    def columns(self) -> list[str]:
        """All the columns whose values it reads."""
        named = [self.kwargs.get(key) for key in ("column", "column_A", "column_B")]
        listed = self.kwargs.get("column_list") if "table" not in self.type else None
        return [str(name) for name in named + (listed if isinstance(listed, list) else []) if name]


class Terms(BaseModel):
    """The columns that must be there, and a Great Expectations suite over their values.

    Kinds are kept beside the suite because its type expectations reject categories, nullable
    numbers and time zones, which are all the same to a model.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    columns: dict[str, Spelling]
    expectations: tuple[Expectation, ...]


class Contract(Terms):
    """The terms, and the classes, of which one is positive for as long as they hold."""

    format_version: Literal[1]
    target: str
    classes: tuple[Label, ...]
    positive: Label

    def to_json(self) -> str:
        """One line for each column and each expectation, since people edit it."""

        def line(value: object) -> str:
            return json.dumps(value, ensure_ascii=False)

        stored = self.model_dump(mode="json", exclude_defaults=True)
        columns = (f"{line(name)}: {line(each)}" for name, each in stored.pop("columns").items())
        expectations = map(line, stored.pop("expectations"))
        entries = [
            *(f"{line(key)}: {line(value)}" for key, value in stored.items()),
            '"columns": {\n    ' + ",\n    ".join(columns) + "\n  }",
            '"expectations": [\n    ' + ",\n    ".join(expectations) + "\n  ]",
        ]
        return "{\n  " + ",\n  ".join(entries) + "\n}\n"


def contract_kind(column: pd.Series) -> Kind:
    """True and false count as numbers: another export may write them as 1 and 0."""
    kind = kind_of(column)
    return "number" if kind == "flag" else kind


def blanks_as_missing(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The table as a model sees it, to which blank text is no value at all."""
    seen = table.copy(deep=False)
    for name in names:
        if is_text(column := table[name]):
            seen[name] = column.where(level_names(column)[0] >= 0)
    return seen


def load_contract(path: Path) -> Contract:
    if not path.is_file():
        raise InputError(f"There is no contract file {path}.")
    try:
        return Contract.model_validate_json(path.read_bytes().removeprefix(BOM_UTF8))
    except ValidationError as error:
        problems = error.errors()
        if any(
            each["loc"] == ("format_version",) and each["type"] != "missing" for each in problems
        ):
            raise InputError(f"The contract {path} was written by a newer csdt.") from error
        where = "".join(f"{part}: " for part in problems[0]["loc"])
        raise InputError(f"The contract {path} is damaged. {where}{problems[0]['msg']}.") from error
