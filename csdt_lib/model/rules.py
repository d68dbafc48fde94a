"""A tree as people read it: nested branches, or one rule for each leaf."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from csdt_lib.model.conditions import Condition, merge, side_of
from csdt_lib.model.parts import Column, Table, Tree


@dataclass(frozen=True)
class Rule:
    conditions: tuple[str, ...]
    rows: float
    value: float  # a tree's probability of the positive class, or a scorecard's points
    node: int

    @property
    def text(self) -> str:
        if len(self.conditions) == 1:
            return self.conditions[0]
        parts = (f"({part})" if part.endswith(" or missing") else part for part in self.conditions)
        return " and ".join(parts) or "every row"


@dataclass(frozen=True)
class Branch:
    condition: str
    rows: float
    value: float
    children: tuple["Branch", ...]
    node: int


def rules_of(tree: Tree, columns: Mapping[str, Column], shown: int) -> list[Rule]:
    """The leaves from left to right; `shown` picks the entry of a node's value."""

    def walk(number: int, path: list[Condition]) -> Iterator[Rule]:
        node = tree.nodes[number]
        if not node.split:
            yield Rule(tuple(map(str, merge(path))), node.rows, node.value[shown], number)
        for child, condition in _sides(tree, number, columns):
            yield from walk(child, [*path, condition])

    return list(walk(0, []))


def outline_of(tree: Tree, columns: Mapping[str, Column], shown: int) -> Branch:
    def branch(number: int, condition: Condition | str) -> Branch:
        node = tree.nodes[number]
        children = tuple(branch(*side) for side in _sides(tree, number, columns))
        return Branch(str(condition), node.rows, node.value[shown], children, number)

    return branch(0, "")


def _sides(tree: Tree, number: int, columns: Mapping[str, Column]) -> list[tuple[int, Condition]]:
    split = tree.nodes[number].split
    if not split:
        return []
    column = columns[split.column]
    return [(split.left + side, side_of(split, column, left=side == 0)) for side in (0, 1)]


@dataclass(frozen=True)
class LevelTable:
    """A text column's levels by band. Any other level, or none, is in `default_band`."""

    column: str
    by: str | None
    title: str  # what the bands follow, in words
    bands: dict[int, tuple[str, ...]]
    default_band: int

    @classmethod
    def of(cls, column: Column, table: Table) -> "LevelTable":
        grouped: dict[int, list[str]] = {}
        for band, level in sorted(zip(table.bands, column.levels, strict=True)):
            if band != table.default_band:
                grouped.setdefault(band, []).append(level)
        bands = {band: tuple(levels) for band, levels in grouped.items()}
        return cls(column.name, table.by, table.title, bands, table.default_band)

    @property
    def size(self) -> int:
        return sum(map(len, self.bands.values()))
