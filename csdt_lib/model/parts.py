"""The plain data that a model is made of, exactly as `model.json` holds it."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    model_validator,
)
from pydantic.dataclasses import dataclass

MAX_DEPTH = 200
# Far above any that we write, and low enough that no sum of them overflows.
Term = Annotated[float, Field(ge=-1e12, le=1e12)]
Band = Annotated[int, Field(ge=1, le=255)]
_STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)


class Frozen(BaseModel):
    model_config = _STRICT | ConfigDict(frozen=True)

    def replaced(self, **changes: Any) -> Self:
        """A checked copy. `model_copy` would keep what the original has cached."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**fields | changes)


class Table(Frozen):
    """A band for each of a text column's levels."""

    by: str | None = None  # the number whose usual size orders the bands; None for risk
    bands: tuple[Band, ...]
    default_band: Band  # of a missing or unseen level

    @property
    def title(self) -> str:
        return "risk" if self.by is None else f"usual {self.by}"


class Column(Frozen):
    name: str
    kind: Literal["number", "flag", "text"]
    fill: float | None = None  # what a missing number counts as, if training had none
    levels: tuple[str, ...] = ()  # all that training saw
    tables: tuple[Table, ...] = ()

    def table_by(self, by: str | None) -> Table:
        return next(table for table in self.tables if table.by == by)

    @model_validator(mode="after")
    def _has_a_band_for_each_level(self) -> Self:
        if any(len(table.bands) != len(self.levels) for table in self.tables):
            raise ValueError(f"a table of {self.name!r} does not match its levels")
        return self


# A forest has hundreds of thousands of nodes and splits. With slots they are far lighter.
@dataclass(frozen=True, slots=True, kw_only=True, config=_STRICT)
class Split:
    """A row goes left if its value is at most `cut`, or is one of `levels`.

    A cut on a text column applies to the level's band, in the table that `by` picks.
    A missing value goes left if `missing`. A test with many branches is a chain of splits on one
    column, each of which `continues` in its right child.
    """

    column: str
    cut: float | None = None
    by: str | None = None
    levels: tuple[str, ...] = ()
    missing: bool = False
    continues: bool = False
    left: int  # the right child follows it

    def suits(self, column: Column) -> bool:
        if column.kind != "text":
            return not self.levels and self.by is None
        if self.cut is None:
            return self.by is None
        return not self.levels and any(table.by == self.by for table in column.tables)


@dataclass(frozen=True, slots=True, kw_only=True, config=_STRICT)
class Node:
    rows: NonNegativeFloat = 0  # in training; a booster's trees see samples, and do not count
    value: tuple[Term, ...] = ()  # the probability of each class, or what it adds to the sums
    split: Split | None = None


class Tree(Frozen):
    """In a rule set each tree is one rule: a chain of splits to the one leaf that has a value."""

    nodes: tuple[Node, ...]
    output: NonNegativeInt = 0  # the class whose sum it adds to, if there are several sums
    vote: float = Field(0, ge=0, le=1)  # a rule's, for that class

    @property
    def splits(self) -> list[Split]:
        return [node.split for node in self.nodes if node.split]

    @property
    def tests(self) -> list[Split]:
        """One split for each test, however many branches it has."""
        return [split for split in self.splits if not split.continues]

    def chain(self, number: int) -> list[Split]:
        """The splits of the test at this node; none at a leaf."""
        links: list[Split] = []
        while (split := self.nodes[number].split) and (not links or links[-1].continues):
            links.append(split)
            number = split.left + 1
        return links

    def children(self, number: int) -> list[int]:
        """The node at the end of each of the test's branches."""
        lefts = [split.left for split in self.chain(number)]
        return [*lefts, lefts[-1] + 1] if lefts else []

    def shares(self, siblings: list[int]) -> list[float]:
        """How a row that is shared out divides between these nodes."""
        total = sum(self.nodes[each].rows for each in siblings)
        return [self.nodes[each].rows / total if total else 1 / len(siblings) for each in siblings]

    def doubt(self, n_classes: int) -> float:
        """What a rule adds to the votes of every class."""
        return (1 - self.vote) / (n_classes - 1)

    def model_post_init(self, _: Any) -> None:
        """A validator would run again each time that the tree is put in a model."""
        depths = {0: 0}
        for number, node in enumerate(self.nodes):
            if number not in depths:
                raise ValueError(f"node {number} has no parent before it")
            if node.split:
                for child in (node.split.left, node.split.left + 1):
                    if child in depths:
                        raise ValueError(f"node {child} has two parents")
                    depths[child] = depths[number] + 1
                depths[node.split.left + 1] -= node.split.continues
        if len(depths) != len(self.nodes):
            raise ValueError("a split leads to no node")
        if max(depths.values()) > MAX_DEPTH:
            raise ValueError(f"a tree is more than {MAX_DEPTH} splits deep")
        for split in (split for split in self.splits if split.continues):
            following = self.nodes[split.left + 1].split
            if not following or following.column != split.column:
                raise ValueError(f"a test on {split.column!r} breaks off")


class Voting(Frozen):
    """How a rule set's votes become probabilities. Each tuple has one entry for each class."""

    base_rates: tuple[PositiveFloat, ...]
    weights: tuple[PositiveFloat, ...]  # of the rows that the votes were counted on
    default: tuple[NonNegativeFloat, ...]  # the probabilities where no rule holds
