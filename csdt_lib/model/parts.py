"""The plain data that a model is made of, exactly as `model.json` holds it."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, model_validator

MAX_DEPTH = 200
Band = Annotated[int, Field(ge=1, le=255)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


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


class Split(Frozen):
    """A row goes left if its value is at most `cut`, or is one of `levels`.

    A cut on a text column applies to the level's band, in the table that `by` picks.
    A missing value goes left if `missing`.
    """

    column: str
    cut: float | None = None
    by: str | None = None
    levels: tuple[str, ...] = ()
    missing: bool = False
    left: int  # the right child follows it

    def suits(self, column: Column) -> bool:
        if column.kind != "text":
            return not self.levels and self.by is None
        if self.cut is None:
            return self.by is None
        return not self.levels and any(table.by == self.by for table in column.tables)


class Node(Frozen):
    rows: NonNegativeFloat = 0  # in training; a booster's trees see samples, and do not count
    value: tuple[float, ...]  # a tree's probability of each class, or one term of a sum
    split: Split | None = None


class Tree(Frozen):
    nodes: tuple[Node, ...]
    output: NonNegativeInt = 0  # the class whose sum it adds to, if there are more than two

    @property
    def splits(self) -> list[Split]:
        return [node.split for node in self.nodes if node.split]

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        depths = {0: 0}
        for number, node in enumerate(self.nodes):
            if number not in depths:
                raise ValueError(f"node {number} has no parent before it")
            if node.split:
                for child in (node.split.left, node.split.left + 1):
                    if child in depths:
                        raise ValueError(f"node {child} has two parents")
                    depths[child] = depths[number] + 1
        if len(depths) != len(self.nodes):
            raise ValueError("a split leads to no node")
        if max(depths.values()) > MAX_DEPTH:
            raise ValueError(f"a tree is more than {MAX_DEPTH} splits deep")
        return self
