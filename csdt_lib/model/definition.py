"""A whole model as data: its classes, costs, columns and trees, and how the trees combine."""

from functools import cached_property
from typing import Final, Literal, Self

from pydantic import model_validator

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.model.parts import Column, Frozen, Tree
from csdt_lib.model.rules import Branch, LevelTable, Rule, outline_of, rules_of

FORMAT_VERSION: Final = 1
Form = Literal["tree", "scorecard", "boosted"]


class Definition(Frozen):
    """A tree's leaves hold probabilities. The other forms add up their trees' leaves:
    log-odds = `intercept` + `scale` x the sum, for the positive class or for each of many.
    """

    format_version: Literal[1]
    form: Form
    classes: tuple[Label, ...]
    positive: Label
    costs: Costs
    columns: tuple[Column, ...]
    intercept: tuple[float, ...] = ()
    scale: float = 1.0
    trees: tuple[Tree, ...]

    @property
    def n_splits_(self) -> int:
        return sum(len(tree.splits) for tree in self.trees)

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def positive_index(self) -> int:
        return self.classes.index(self.positive)

    @property
    def negative(self) -> Label:
        """The other class of two."""
        return self.classes[1 - self.positive_index]

    @property
    def columns_used(self) -> tuple[str, ...]:
        return tuple(self.column_named)

    @property
    def columns_needed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.columns_used, *self.costs.columns]))

    @property
    def text_columns(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.kind == "text")

    @cached_property
    def column_named(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def rules_by_tree(self) -> list[list[Rule]]:
        return [rules_of(tree, self.column_named, self._shown) for tree in self.trees]

    def rules(self) -> list[Rule]:
        """One rule for each leaf."""
        return [rule for rules in self.rules_by_tree() for rule in rules]

    def lines(self) -> list[list[Rule]]:
        """A scorecard's rules that carry points. Within each group, at most one holds."""
        groups = ([rule for rule in rules if rule.value] for rules in self.rules_by_tree())
        return [group for group in groups if group]

    def outline(self, tree: int = 0) -> Branch:
        return outline_of(self.trees[tree], self.column_named, self._shown)

    def level_tables(self) -> list[LevelTable]:
        return [LevelTable.of(each, table) for each in self.columns for table in each.tables]

    @property
    def _shown(self) -> int:
        return self.positive_index if self.form == "tree" else 0

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        n_classes = len(self.classes)
        if n_classes < 2 or len(set(self.classes)) < n_classes or self.positive not in self.classes:
            raise ValueError("the classes are not distinct, or lack the positive one")
        if self.costs.for_classes(self.classes, self.positive) != self.costs:
            raise ValueError("the costs do not suit the classes")
        if self.form == "tree":
            self._check_probabilities()
        else:
            self._check_sums()
        for split in (split for tree in self.trees for split in tree.splits):
            column = self.column_named.get(split.column)
            if column is None or not split.suits(column):
                raise ValueError(f"a split does not suit the column {split.column!r}")
        return self

    def _check_probabilities(self) -> None:
        if len(self.trees) != 1 or self.trees[0].output:
            raise ValueError("a tree model has one tree and no sums")
        for value in (node.value for node in self.trees[0].nodes):
            if len(value) != len(self.classes) or min(value) < 0 or abs(sum(value) - 1) > 1e-9:
                raise ValueError("a node does not hold one probability for each class")

    def _check_sums(self) -> None:
        if not self.trees or len(self.intercept) != (1 if self.is_binary else len(self.classes)):
            raise ValueError("the trees or their intercepts are missing")
        for tree in self.trees:
            if tree.output >= len(self.intercept) or any(len(n.value) != 1 for n in tree.nodes):
                raise ValueError("a tree does not add one number to one of the sums")
