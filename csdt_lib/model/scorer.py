"""From a model's definition and a table to probabilities and decisions."""

from functools import cache, cached_property

import numpy as np
import pandas as pd

from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.engine.binning import Bins
from csdt_lib.engine.forest import Forest, numbered
from csdt_lib.engine.links import probabilities_of
from csdt_lib.engine.mixing import mixed
from csdt_lib.model.definition import TIE_BREAK, Definition, Member
from csdt_lib.model.parts import Tree, Voting
from csdt_lib.model.predictor import Predictor
from csdt_lib.tables.columns import Flags, Floats, Integers


class Scorer:
    def __init__(self, model: Definition) -> None:
        self.model = model
        self.predictor = Predictor(model.columns, model.trees, model.mixes)
        self.by_blocks = self.predictor.by_blocks
        self._numbered = cache(lambda tree: numbered(self.predictor.routes[tree]))
        self.members = [Scorer(member.model) for member in model.members]

    def probabilities(self, table: pd.DataFrame, n_jobs: int | None = None) -> Floats:
        if not self.members:
            return self.by_blocks(table, lambda _, bins: self.probabilities_of(bins), n_jobs)
        model, sums = self.model, np.zeros((len(self.model.classes), len(table)))
        for member, scorer in zip(model.members, self.members, strict=True):
            sums += scorer.contribution(member, table, n_jobs)
        return (self._linked(sums) if model.intercept else _in_proportion(sums)).T

    def contribution(self, member: Member, table: pd.DataFrame, n_jobs: int | None) -> Floats:
        """What this model, as that member of an ensemble, adds to each class's sum."""
        said = chances = self.probabilities(table, n_jobs)
        if member.says != "probability":
            said = np.eye(chances.shape[1])[self.decisions(table, chances)]
        if member.says == "vote by probability":
            said = said * chances
        if member.says == "vote, then probability":
            said = said + TIE_BREAK * chances
        return np.asarray(np.einsum("ac,ra->cr", np.array(member.weights), said))

    def risk(self, table: pd.DataFrame, n_jobs: int | None = None) -> Floats:
        if self.members:
            return self.probabilities(table, n_jobs)[:, self.model.positive_index]
        return self.by_blocks(table, lambda _, bins: self.risk_of(bins), n_jobs)

    def decide(self, table: pd.DataFrame, n_jobs: int | None = None) -> Integers:
        model = self.model
        if model.form == "tree" and not (model.is_binary or model.mixes or model.costs.columns):
            by_leaf = self.decisions(table, self._values[0])
            return self.by_blocks(table, lambda _, bins: by_leaf.take(self.stops(bins)), n_jobs)
        if self.members or not model.is_binary:
            return self.decisions(table, self.probabilities(table, n_jobs))
        costs = model.costs.per_row(table)
        return self.by_blocks(
            table, lambda rows, bins: self._either(costs.take(rows), self.risk_of(bins)), n_jobs
        )

    def decisions(self, table: pd.DataFrame, chances: Floats) -> Integers:
        model = self.model
        if model.is_binary:
            return self._either(model.costs.per_row(table), chances[:, model.positive_index])
        return np.asarray(model.costs.expected(table, chances, model.classes).argmin(axis=1))

    def stops(self, bins: Bins, tree: int = 0) -> Integers:
        """Each row's leaf in a tree, or the test at which the row is shared out."""
        if self.model.mixes:
            return self._mixed(bins)[1]
        return np.asarray(self._numbered(tree).sums(bins)[0], np.intp)

    def bins(self, table: pd.DataFrame) -> Bins:
        return self.by_blocks(table, lambda _, bins: bins)

    def flags(self, costs: RowCosts, risk: Floats) -> Flags:
        threshold = self.model.threshold
        return costs.expected_saving(risk) > 0 if threshold is None else risk >= threshold

    def _either(self, costs: RowCosts, risk: Floats) -> Integers:
        flagged = self.flags(costs, risk)
        return (flagged if self.model.positive_index else ~flagged).view(np.uint8)

    def risk_of(self, bins: Bins) -> Floats:
        model = self.model
        if model.form == "tree" and not model.mixes:
            return np.asarray(self._risks.sums(bins)[0])
        if len(model.intercept) == 1:
            return np.asarray(self._linked(self.forest.sums(bins))[0])
        return self.probabilities_of(bins)[:, model.positive_index]

    def probabilities_of(self, bins: Bins) -> Floats:
        model, size = self.model, len(self.model.classes)
        if model.mixes:
            return self._mixed(bins)[0]
        if model.form == "tree":
            return self._values[0].take(self.stops(bins), axis=0)
        if model.voting:
            return self._voted(model.voting, bins)
        if model.form == "forest":
            return _in_proportion(self.forest.sums(bins, size)).T
        if not model.is_binary:
            return self._linked(self.forest.sums(bins, size)).T
        risk = self.risk_of(bins)
        return np.column_stack([1 - risk, risk][:: 1 if model.positive_index else -1])

    def _linked(self, sums: Floats) -> Floats:
        return probabilities_of(self._intercept + self.model.scale * sums)

    def _mixed(self, bins: Bins) -> tuple[Floats, Integers]:
        return mixed(self.predictor.routes[0], self._shares, self._values[0], bins)

    def _voted(self, voting: Voting, bins: Bins) -> Floats:
        """What the rules leave of a whole vote goes to every class, so the winner stays."""
        size = len(voting.default)
        sums = self.forest.sums(bins, size + 1) if self.model.trees else np.zeros((size + 1, 1))
        votes = np.broadcast_to((sums[:size] + sums[size]).T, (len(bins), size))
        has_a_rule = votes.any(axis=1, keepdims=True)
        return np.where(has_a_rule, _in_proportion((votes / voting.weights).T).T, voting.default)

    @cached_property
    def _intercept(self) -> Floats:
        return np.array(self.model.intercept)[:, None]

    @cached_property
    def _values(self) -> list[Floats]:
        if self.model.voting:
            return [_votes(tree, len(self.model.classes)) for tree in self.model.trees]
        return [np.array([node.value for node in tree.nodes]) for tree in self.model.trees]

    @cached_property
    def forest(self) -> Forest:
        outputs = [0 if self.model.voting else tree.output for tree in self.model.trees]
        return Forest(self.predictor.routes, self._values, outputs)

    @cached_property
    def _risks(self) -> Forest:
        risks = self._values[0][:, self.model.positive_index].copy()
        return Forest(self.predictor.routes, [risks])

    @cached_property
    def _shares(self) -> Floats:
        tree = self.model.trees[0]
        shares = np.ones(len(tree.nodes))
        for split in tree.splits:
            shares[split.left : split.left + 2] = tree.shares([split.left, split.left + 1])
        return shares


def _votes(rule: Tree, n_classes: int) -> Floats:
    """For each node, its vote for each class, and then its doubt."""
    said = np.zeros(n_classes + 1)
    said[[rule.output, n_classes]] = rule.vote, rule.doubt(n_classes)
    return np.outer([bool(node.value) for node in rule.nodes], said)


def _in_proportion(sums: Floats) -> Floats:
    """Each class's share of a row's sums; equal shares if all are 0."""
    sums = np.where(sums.any(axis=0), sums, 1.0)
    return np.asarray(sums / sums.sum(axis=0))
