"""How values are written: the usual words, a column's own spelling, and what the user says."""

import unicodedata
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

# What programs write for no value. Unlike "NA" or "None", these are never a level.
NULLS = frozenset({"", "NULL", "(null)", "\\N", "#N/A", "<NA>", "NaN", "nan"})
MISSING = frozenset(
    {word.lower() for word in NULLS}
    | {"na", "n/a", "n.a.", "#na", "#null!", "-nan", "nat", "none", "nil", "missing"}
    | {"?", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
)
TRUE = frozenset({"true", "yes", "y", "1", "wahr", "ja", "vrai", "oui"})
# Not "f", which may stand for fraud.
FALSE = frozenset({"false", "no", "n", "0", "falsch", "nein", "faux", "non"})

Kind = Literal["number", "text", "time"]
Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]


class Spelling(BaseModel):
    """What a column holds, and how a file wrote it.

    The kind binds every later file. The rest only settles what a later file leaves open, and only
    if nothing shows that it was saved another way.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Kind
    decimal: Mark | None = None
    places: int = 0  # the most digits after the decimal mark
    thousands: Mark | None = None
    dates: str | None = Field(None, pattern=r"^(dd?[-/.]mm?|mm?[-/.]dd?)[-/.]yy(yy)?$")
    separator: str | None = None  # of the file whose numbers or dates were spelt so
    levels: tuple[str, ...] = ()  # the letter case to give them
    encoding: str | None = None

    @property
    def mark(self) -> Mark | None:
        """The decimal mark, seen or implied."""
        return self.decimal or (other_mark(self.thousands) if self.thousands else None)

    @property
    def date_order(self) -> DateOrder | None:
        return None if self.dates is None else "dmy" if self.dates[0] == "d" else "mdy"


class Hints(BaseModel):
    """What the user says about a file, where it cannot be told."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    decimal: Mark | None = None
    date_order: DateOrder | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    kinds: dict[str, Kind] = {}


NO_HINTS = Hints()


def other_mark(mark: Mark) -> Mark:
    return "," if mark == "." else "."


def folded(text: object) -> str:
    """What is left of a name or label once letter case, width and spacing are set aside."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())
