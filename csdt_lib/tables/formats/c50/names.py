"""Read C5.0's `.names` and `.costs` files, as RuleQuest's tutorial describes them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.tables.formats.c50.syntax import read_lines, word
from csdt_lib.tables.limits import require_few_columns

WEIGHT = "case weight"

_TYPES = {"continuous", "date", "time", "timestamp", "ignore", "label"}
_SELECTIONS = {"attributes included", "attributes excluded"}
_END = re.compile(r"\.(?:\s|$)")


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str  # one of _TYPES, "discrete" or "formula"
    values: tuple[str, ...] = ()  # those allowed, if they are listed
    formula: str = ""
    is_ordered: bool = False


@dataclass(frozen=True)
class Names:
    attributes: tuple[Attribute, ...]
    target: str
    thresholds: tuple[float, ...]  # which cut a continuous target into classes
    excluded: frozenset[str]

    @property
    def unused(self) -> list[str]:
        """The columns of the table that C5.0 would not learn from."""
        return [
            each.name
            for each in self.attributes
            if each.type != "ignore" and (each.type == "label" or each.name in self.excluded)
        ]


def read_names(path: Path, encoding: str | None = None) -> Names:
    try:
        return _parsed(list(_entries(read_lines(path, encoding))))
    except InputError as error:
        raise InputError(f"In {path.name}: {error}") from None


def read_costs(path: Path, encoding: str | None = None) -> dict[str, dict[str, float]]:
    """Costs by actual class, then by predicted class. The file names the predicted one first."""
    matrix: dict[str, dict[str, float]] = {}
    for line, entry in _entries(read_lines(path, encoding)):
        pair, _, cost = entry.rpartition(":")
        classes = [word(each) for each in pair.split(",")]
        if len(classes) != 2 or not all(classes) or not _number(cost) >= 0:
            raise InputError(
                f"In {path.name}: line {line} is not `predicted class, true class: cost`, "
                "with a cost of 0 or more."
            )
        predicted, actual = classes
        matrix.setdefault(actual, {})[predicted] = _number(cost)
    return matrix


def _entries(lines: list[str]) -> Iterator[tuple[int, str]]:
    """An entry ends at a full stop, or with a line that does not plainly go on."""
    parts: list[str] = []
    start = 0
    for number, line in enumerate(lines, start=1):
        texts = _END.split(line)
        for index, text in enumerate(texts, start=1):
            if text.strip():
                start = start if parts else number
                parts.append(text.strip())
            if parts and (index < len(texts) or not _goes_on(parts)):
                yield start, " ".join(parts)
                parts = []
    if parts:
        yield start, " ".join(parts)


def _goes_on(parts: list[str]) -> bool:
    return parts[-1].endswith((",", ":", "]")) or ":=" in parts[0]


def _parsed(entries: list[tuple[int, str]]) -> Names:
    if len(entries) < 2:
        raise InputError("It must name the classes, and then at least one attribute.")
    require_few_columns(len(entries) - 1)
    attributes: dict[str, Attribute] = {}
    excluded: set[str] = set()
    for line, entry in entries[1:]:
        name, colon, description = entry.partition(":")
        if not colon or not (name := word(name)) or not description.strip("= "):
            raise InputError(f"Line {line} should be a name, a colon and what the attribute holds.")
        if name in _SELECTIONS:
            named = {_known(each, attributes, line) for each in _words(description)}
            excluded = named if name.endswith("excluded") else attributes.keys() - named
        elif name in attributes:
            raise InputError(f"Line {line} defines {name!r} a second time.")
        else:
            attributes[name] = _attribute(name, description)
    target, thresholds = _target(*entries[0], attributes)
    attributes[target.name] = target
    return Names(
        tuple(attributes.values()), target.name, thresholds, frozenset(excluded - {target.name})
    )


def _attribute(name: str, description: str) -> Attribute:
    if description.startswith("="):
        return Attribute(name, "formula", formula=word(description[1:]))
    is_ordered = description.strip().startswith("[ordered]")
    values = _words(description.strip().removeprefix("[ordered]"))
    if len(values) == 1 and values[0] in _TYPES:
        return Attribute(name, values[0])
    is_open = len(values) == 1 and re.fullmatch(r"discrete \d+", values[0])
    return Attribute(name, "discrete", () if is_open else values, is_ordered=is_ordered)


def _target(
    line: int, entry: str, attributes: dict[str, Attribute]
) -> tuple[Attribute, tuple[float, ...]]:
    """The first entry lists the classes, or names an attribute, perhaps with thresholds."""
    name, colon, cuts = entry.partition(":")
    if not colon and len(classes := _words(entry)) > 1:
        name = "class"
        while name in attributes:
            name += "_"
        return Attribute(name, "discrete", classes), ()
    target = attributes[_known(word(name), attributes, line)]
    thresholds = tuple(_number(cut) for cut in _words(cuts))
    if target.type not in ("formula", "continuous" if thresholds else "discrete"):
        raise InputError(
            f"The target on line {line} must be discrete, or continuous with thresholds."
        )
    if not all(low < high for low, high in zip((-math.inf, *thresholds), thresholds, strict=False)):
        raise InputError(f"The thresholds on line {line} must be numbers that rise.")
    return target, thresholds


def _known(name: str, attributes: dict[str, Attribute], line: int) -> str:
    if name not in attributes:
        raise InputError(
            f"Line {line} names {name[:40]!r}, which is no attribute."
            + nearest_hint(name[:40], attributes)
        )
    return name


def _words(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(word, text.split(","))))


def _number(text: str) -> float:
    """NaN for all that is not a finite number."""
    try:
        return number if math.isfinite(number := float(text)) else math.nan
    except ValueError:
        return math.nan
