"""What a path through a tree asks of a row, merged per column and put in words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from csdt_lib.model.parts import Column, Split

MAX_NAMED_LEVELS = 8


@dataclass(frozen=True)
class Range:
    """The values above `low`, up to `high`."""

    column: Column
    low: float = -math.inf
    high: float = math.inf
    missing: bool = False
    by: str | None = None  # on a text column, picks the table of bands

    def merged(self, other: "Condition") -> "Range | None":
        if not isinstance(other, Range) or (other.column.name, other.by) != (
            self.column.name,
            self.by,
        ):
            return None
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Range(self.column, low, high, self.missing and other.missing, self.by)

    def __str__(self) -> str:
        name = self.column.name
        if self.column.kind == "text":
            return f"{name} is in {self._bands()}"
        if self.low >= self.high:
            return f"{name} is missing"
        if (self.low, self.high) == (-math.inf, math.inf):
            return f"{name} is not missing"
        shown = self.missing and self.column.fill is None
        return self._comparison(name) + (" or missing" if shown else "")

    def _comparison(self, name: str) -> str:
        if self.column.kind == "flag":
            return f"{name} is {'false' if self.low == -math.inf else 'true'}"
        if self.low == -math.inf:
            return f"{name} <= {number_text(self.high)}"
        if self.high == math.inf:
            return f"{name} > {number_text(self.low)}"
        return f"{number_text(self.low)} < {name} <= {number_text(self.high)}"

    def _bands(self) -> str:
        table = self.column.table_by(self.by)
        top = max((*table.bands, table.default_band))
        first, last = int(max(self.low, 0)) + 1, int(min(self.high, top))
        span = f"band {first}" if first == last else f"bands {first} to {last}"
        return f"{span} by {table.title}"


@dataclass(frozen=True)
class Levels:
    """The named levels, or all but them. `missing` counts as one more named level."""

    column: Column
    named: tuple[str, ...]
    missing: bool
    inside: bool

    def merged(self, other: "Condition") -> "Levels | None":
        if not isinstance(other, Levels) or other.column.name != self.column.name:
            return None
        if not self.inside and other.inside:
            return other.merged(self)
        if self.inside:
            others = set(other.named)
            kept = tuple(level for level in self.named if (level in others) == other.inside)
            return replace(self, named=kept, missing=self.missing and other.missing == other.inside)
        barred = tuple(sorted({*self.named, *other.named}))
        joined = replace(self, named=barred, missing=self.missing or other.missing)
        return joined if len(barred) <= MAX_NAMED_LEVELS else None

    def __str__(self) -> str:
        verb = f"{self.column.name} is{'' if self.inside else ' not'}"
        if not self.named:
            return f"{verb} missing"
        listed = ", ".join(f'"{level}"' for level in self.named)
        text = f"{verb} {listed}" if len(self.named) == 1 else f"{verb} in {{{listed}}}"
        return text + ((" or missing" if self.inside else " nor missing") if self.missing else "")


Condition = Range | Levels


def branches_of(chain: Sequence[Split], column: Column, mixes: bool) -> list[Condition]:
    """What a row must meet to take each branch of a test. In a tree that mixes, it is known."""
    rest_is_missing = not mixes and not any(split.missing for split in chain)
    if column.kind == "text" and chain[0].cut is None:
        named = [Levels(column, split.levels, split.missing, inside=True) for split in chain]
        taken = {level for split in chain for level in split.levels}
        if mixes:  # it names the rest, as a reader could not tell them from unseen levels
            rest = tuple(level for level in column.levels if level not in taken)
            return [*named, Levels(column, rest, False, inside=True)]
        return [*named, Levels(column, tuple(sorted(taken)), not rest_is_missing, inside=False)]
    cuts = [
        -math.inf,
        *(-math.inf if split.cut is None else split.cut for split in chain),
        math.inf,
    ]
    missing = [*(split.missing for split in chain), rest_is_missing]
    return [
        Range(column, *each, by=chain[0].by) for each in zip(cuts, cuts[1:], missing, strict=False)
    ]


def merge(path: Iterable[Condition]) -> list[Condition]:
    """
    >>> age = Column(name="age", kind="number")
    >>> [str(each) for each in merge([Range(age, low=18), Range(age, high=65), Range(age, low=30)])]
    ['30 < age <= 65']
    """
    kept: list[Condition] = []
    for condition in path:
        for position, earlier in enumerate(kept):
            if both := earlier.merged(condition):
                kept[position] = both
                break
        else:
            kept.append(condition)
    return kept


def can_hold(path: Iterable[Condition]) -> bool:
    """False of the branch for other levels, below a test that has let no others through."""
    return all(
        not isinstance(c, Levels) or c.named or c.missing or not c.inside for c in merge(path)
    )


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")
