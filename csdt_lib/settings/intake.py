"""How a table is read, and what it must be like."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from csdt_lib.settings.base import Flag, Settings
from csdt_lib.settings.costs import CostSettings
from csdt_lib.tables.spellings import DateOrder, Hints, Kind, Mark

DATA = "Data"
READING = "Reading, where a file leaves it open"


def _is_an_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("name an encoding, such as cp1251 or shift_jis") from None
    return name


def _is_a_separator(text: str) -> str:
    separator = "\t" if text in ("tab", r"\t") else text
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise ValueError("give one character, or the word tab")
    return separator


LabelText = Annotated[str, BeforeValidator(str)]
Positive = Annotated[LabelText | None, Flag(DATA, "The label to catch.", "LABEL", "the rarest")]
Encoding = Annotated[str, AfterValidator(_is_an_encoding)]
Separator = Annotated[str, AfterValidator(_is_a_separator)]


class ReadingSettings(Settings):
    decimal: Annotated[Mark | None, Flag(READING, "The decimal mark, for 1,234.")] = None
    date_order: Annotated[
        DateOrder | None, Flag(READING, "The order of day and month, for 03/04/2026.")
    ] = None
    separator: Annotated[
        Separator | None, Flag(READING, "The character between fields.", "CHAR")
    ] = None
    encoding: Annotated[
        Encoding | None, Flag(READING, "The text's encoding, if it cannot be told.", "NAME")
    ] = None
    sheet: Annotated[str | None, Flag(READING, "The sheet of a workbook.", "NAME")] = None
    as_text: Annotated[tuple[str, ...], Flag(READING, "A column of levels.", "COL")] = ()
    as_number: Annotated[tuple[str, ...], Flag(READING, "A column of numbers.", "COL")] = ()
    as_time: Annotated[tuple[str, ...], Flag(READING, "A column of dates or times.", "COL")] = ()

    @property
    def hints(self) -> Hints:
        named: dict[Kind, tuple[str, ...]]
        named = {"text": self.as_text, "number": self.as_number, "time": self.as_time}
        return Hints(
            **self.model_dump(include=set(Hints.model_fields)),
            kinds={name: kind for kind, names in named.items() for name in names},
        )

    @model_validator(mode="after")
    def _gives_each_column_one_kind(self) -> Self:
        names = [*set(self.as_text), *set(self.as_number), *set(self.as_time)]
        for name in (name for name in names if names.count(name) > 1):
            raise ValueError(f"{name!r} can be only one of --as-text, --as-number and --as-time")
        return self


class IntakeSettings(ReadingSettings):
    target: Annotated[str, Flag(DATA, "The column of labels.", "COL")]
    positive: Positive = None
    allow: Annotated[
        tuple[str, ...], Flag(DATA, "A private, id or suspect column to learn from.", "COL")
    ] = ()
    contract: Annotated[
        Path | None, Flag(DATA, "A contract.json to meet; by default one is inferred.")
    ] = None


class InitSettings(ReadingSettings):
    """What `csdt init` may be told, of all that it would otherwise guess or leave open."""

    data: Annotated[Path, Flag(DATA, "Labelled rows.", is_argument=True)]
    target: Annotated[str | None, Flag(DATA, "The column of labels.", "COL", "a guess")] = None
    positive: Positive = None
    ignore: Annotated[tuple[str, ...], Flag(DATA, "A column not to learn from.", "COL")] = ()
    costs: CostSettings = CostSettings()
