"""A whole model as data: its classes, costs, columns and trees, and how the trees combine."""

from collections import Counter
from functools import cached_property
from typing import Final, Literal, Self

from pydantic import Field, model_validator

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.model.parts import Column, Frozen, Term, Tree, Voting
from csdt_lib.model.rules import Branch, LevelTable, Rule, Wording
from csdt_lib.model.tariff import Tariff

FORMAT_VERSION: Final = 1
Form = Literal["tree", "scorecard", "boosted", "rules", "forest", "ensemble"]
# What a member says of each of its classes. A vote is 1 for its decision and 0 for the rest.
Says = Literal["probability", "vote", "vote by probability", "vote, then probability"]
TIE_BREAK = 2.0**-10  # so small that no sum of probabilities outweighs one vote


class Member(Frozen):
    model: "Definition"
    says: Says = "probability"
    weights: tuple[tuple[Term, ...], ...]  # from each of its classes to each of the ensemble's


class Definition(Frozen):
    """How each form gives probabilities:

    tree: the row's leaf holds them.
    scorecard, boosted: log-odds = `intercept` + `scale` x the sum of the trees' leaves, for the
        positive class or for each of many.
    forest: in proportion to the sum of the leaves.
    rules: from the votes of the rules that hold, as `voting` says.
    ensemble: from the weighted sum of what the members say: in proportion to it or, with an
        `intercept`, as each class's log-odds.
    """

    format_version: Literal[1]
    form: Form
    title: str = ""
    classes: tuple[Label, ...]
    positive: Label
    costs: Costs
    threshold: float | None = Field(None, ge=0)  # if set, it decides in place of the costs
    tariff: Tariff | None = None
    columns: tuple[Column, ...]
    usage: dict[str, float] = Field(default_factory=dict)  # share of training rows that met each
    mixes: bool = False  # a tree sends a missing or new value down every branch
    intercept: tuple[Term, ...] = ()
    scale: float = Field(1.0, ge=1e-12, le=1e12)
    voting: Voting | None = None
    trees: tuple[Tree, ...] = ()
    members: tuple[Member, ...] = ()

    @property
    def n_splits_(self) -> int:
        return sum(self.splits_by_column.values())

    @property
    def n_leaves_(self) -> int:
        """A textbook tree's empty branches do not count."""
        leaves = (n for tree in self.trees for n in tree.nodes if n.value and not n.split)
        own = sum(leaf.rows > 0 or self.form != "tree" for leaf in leaves)
        return own + sum(member.model.n_leaves_ for member in self.members)

    @property
    def n_rules_(self) -> int:
        own = len(self.trees) if self.voting else 0
        return own + sum(member.model.n_rules_ for member in self.members)

    @cached_property
    def splits_by_column(self) -> dict[str, int]:
        """The most tested column first."""
        uses = Counter(split.column for tree in self.trees for split in tree.tests)
        for member in self.members:
            uses.update(member.model.splits_by_column)
        return dict(uses.most_common())

    @property
    def is_readable(self) -> bool:
        return self.form in ("tree", "scorecard", "rules")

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
        members = (name for each in self.members for name in each.model.columns_needed)
        return tuple(dict.fromkeys([*self.columns_used, *self.costs.columns, *members]))

    @property
    def lookups(self) -> tuple[str, ...]:
        """The columns that a row may lack until it is told to fetch them, and their groups'."""
        return tuple(self.tariff.only(self.columns_needed).lookups) if self.tariff else ()

    @property
    def text_columns(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.kind == "text")

    @cached_property
    def column_named(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.column_named, self.classes, self.positive_index, self.mixes)

    def rules_by_tree(self) -> list[list[Rule]]:
        return [self.wording.rules(tree) for tree in self.trees]

    def rules(self) -> list[Rule]:
        """One rule for each leaf, or a rule set's own."""
        return [rule for rules in self.rules_by_tree() for rule in rules]

    def lines(self) -> list[list[Rule]]:
        """A scorecard's rules that carry points. Within each group, at most one holds."""
        groups = ([rule for rule in rules if rule.value] for rules in self.rules_by_tree())
        return [group for group in groups if group]

    def outline(self, tree: int = 0) -> Branch:
        return self.wording.outline(self.trees[tree])

    def level_tables(self) -> list[LevelTable]:
        return [LevelTable.of(each, table) for each in self.columns for table in each.tables]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        n_classes = len(self.classes)
        if n_classes < 2 or len(set(self.classes)) < n_classes or self.positive not in self.classes:
            raise ValueError("the classes are not distinct, or lack the positive one")
        if self.costs.for_classes(self.classes, self.positive) != self.costs:
            raise ValueError("the costs do not suit the classes")
        if self.threshold is not None and not self.is_binary:
            raise ValueError("a threshold suits two classes only")
        if self.tariff and self.tariff.lookups.keys() & self.costs.columns:
            raise ValueError("the costs read a look-up")
        for split in (split for tree in self.trees for split in tree.splits):
            column = self.column_named.get(split.column)
            if column is None or not split.suits(column):
                raise ValueError(f"a split does not suit the column {split.column!r}")
        if not _SUITS_ITS_FORM[self.form](self):
            raise ValueError(f"its parts do not make a model of the form {self.form!r}")
        return self


def _are_probabilities(values: tuple[float, ...], model: Definition) -> bool:
    return len(values) == len(model.classes) and min(values) >= 0 and abs(sum(values) - 1) < 1e-9


def _is_one_tree(model: Definition) -> bool:
    if len(model.trees) != 1 or model.trees[0].output or model.members:
        return False
    return all(_are_probabilities(node.value, model) for node in model.trees[0].nodes)


def _is_a_sum(model: Definition) -> bool:
    n_sums = 1 if model.is_binary else len(model.classes)
    widths = {len(node.value) for tree in model.trees for node in tree.nodes}
    last = max((tree.output for tree in model.trees), default=0)
    fits = len(model.intercept) == n_sums and widths in ({1}, {n_sums})
    return fits and last + max(widths) <= n_sums and _is_plain(model)


def _is_a_forest(model: Definition) -> bool:
    size, values = len(model.classes), [node.value for tree in model.trees for node in tree.nodes]
    fits = all(len(each) == size and min(each) >= 0 and any(each) for each in values)
    return bool(values) and fits and _is_plain(model) and not any(t.output for t in model.trees)


def _is_a_rule_set(model: Definition) -> bool:
    def is_a_rule(tree: Tree) -> bool:
        valued = [node for node in tree.nodes if node.value]
        is_one_leaf = len(valued) == 1 and not valued[0].split and tree.vote > 0
        return is_one_leaf and _are_probabilities(valued[0].value, model) and tree.output < size

    size, voting = len(model.classes), model.voting
    if not voting or len(voting.base_rates) != size or len(voting.weights) != size:
        return False
    has_default = _are_probabilities(voting.default, model)
    are_rules = has_default and all(map(is_a_rule, model.trees)) and _is_plain(model)
    return are_rules and len(model.rules()) == len(model.trees)  # each can hold


def _is_an_ensemble(model: Definition) -> bool:
    def fits(member: Member) -> bool:
        shape = [len(line) for line in member.weights]
        return shape == [len(model.classes)] * len(member.model.classes) and (
            bool(model.intercept) or min(map(min, member.weights)) >= 0
        )

    has_members = bool(model.members) and not model.trees and all(map(fits, model.members))
    return has_members and len(model.intercept) in (0, len(model.classes))


def _is_plain(model: Definition) -> bool:
    return not model.members and not model.mixes


_SUITS_ITS_FORM = {
    "tree": _is_one_tree,
    "scorecard": _is_a_sum,
    "boosted": _is_a_sum,
    "forest": _is_a_forest,
    "rules": _is_a_rule_set,
    "ensemble": _is_an_ensemble,
}
