"""A tree as people read it: nested branches, or one rule for each leaf."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from csdt_lib.costs.costs import Label
from csdt_lib.model.conditions import Condition, branches_of, can_hold, merge
from csdt_lib.model.parts import Column, Node, Table, Tree


@dataclass(frozen=True)
class Rule:
    conditions: tuple[str, ...]
    rows: float
    value: float  # the probability of the positive class, or a scorecard's points
    node: int
    label: Label | None  # a rule set's own, or else the likeliest class; None in a sum
    confidence: float  # the probability of `label`

    @property
    def text(self) -> str:
        return joined(self.conditions)


def joined(conditions: tuple[str, ...]) -> str:
    if len(conditions) == 1:
        return conditions[0]
    parts = (f"({part})" if part.endswith(" or missing") else part for part in conditions)
    return " and ".join(parts) or "every row"


@dataclass(frozen=True)
class Branch:
    condition: str
    rows: float
    value: float
    children: tuple["Branch", ...]
    node: int
    label: Label | None
    confidence: float


@dataclass(frozen=True)
class Wording:
    """Puts the trees of one model in words."""

    columns: Mapping[str, Column]
    classes: tuple[Label, ...]
    positive_index: int
    mixes: bool

    def rules(self, tree: Tree) -> list[Rule]:
        """The leaves that have a value, from left to right."""
        nodes = tree.nodes
        return [
            Rule(
                path,
                nodes[number].rows,
                self._shown(nodes[number]),
                number,
                *self._says(tree, number),
            )
            for number, path in self.paths(tree, leaves_only=True)
            if nodes[number].value
        ]

    def paths(self, tree: Tree, leaves_only: bool) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each node, with the conditions that lead to it."""

        def walk(number: int, path: list[Condition]) -> Iterator[tuple[int, tuple[str, ...]]]:
            if not (leaves_only and tree.nodes[number].split):
                yield number, tuple(map(str, merge(path)))
            for child, below in self._branches(tree, number, path):
                yield from walk(child, below)

        return walk(0, [])

    def outline(self, tree: Tree) -> Branch:
        def branch(number: int, path: list[Condition]) -> Branch:
            node = tree.nodes[number]
            children = tuple(branch(*each) for each in self._branches(tree, number, path))
            return Branch(
                str(path[-1]) if path else "",
                node.rows,
                self._shown(node),
                children,
                number,
                *self._says(tree, number),
            )

        return branch(0, [])

    def _shown(self, node: Node) -> float:
        return node.value[self.positive_index if len(node.value) > 1 else 0] if node.value else 0.0

    def _says(self, tree: Tree, number: int) -> tuple[Label | None, float]:
        value = tree.nodes[number].value
        if len(value) < 2:
            return None, 0.0
        best = tree.output if tree.vote else value.index(max(value))
        return self.classes[best], value[best]

    def _branches(
        self, tree: Tree, number: int, path: list[Condition]
    ) -> list[tuple[int, list[Condition]]]:
        if not (chain := tree.chain(number)):
            return []
        conditions = branches_of(chain, self.columns[chain[0].column], self.mixes)
        branches = zip(tree.children(number), ([*path, each] for each in conditions), strict=True)
        return [(child, below) for child, below in branches if can_hold(below)]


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
