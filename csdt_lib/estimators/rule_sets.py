"""A rule set from any tree: each path is made as general as it can be, and the best are kept."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.calibration import printable, shift_to_mean
from csdt_lib.engine.classic.rule_selection import Ballot, select_rules
from csdt_lib.errors import InputError
from csdt_lib.estimators.checking import prepare
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Node, Split, Tree, Voting
from csdt_lib.tables.columns import Flags, Floats, as_table

THEORY_SHARE = 0.23  # of a rule's bits are charged, as many conditions would do much the same
_ROWS_TO_COUNT_VALUES = 10_000

Side = tuple[Split, bool]  # True for the left
Condition = tuple[Side, ...]


class _Candidate(NamedTuple):
    conditions: tuple[Condition, ...]
    label: int
    is_a_leaf: bool


def rules_from(tree: Model, table: Any, labels: Any, sample_weight: Any = None) -> Model:
    """The rule set of a frozen tree, from the rows that it was trained on."""
    if tree.form != "tree":
        raise InputError(f"Rules are made from one tree, and this model's form is {tree.form!r}.")
    if tree.threshold is not None:
        raise InputError("This tree's threshold would not suit its rules. Fit with rules=True.")
    training = prepare(
        as_table(table), labels, sample_weight, None, tree.costs, None, tree.positive, None
    )
    if training.classes != tree.classes:
        raise InputError(f"The labels must hold the tree's classes, {list(tree.classes)}.")
    return rule_set(tree, training)


def rule_set(tree: Model, training: Training) -> Model:
    kinds = _Kinds(tree, training)
    leaf_of: dict[tuple[frozenset[Condition], int], _Candidate] = {}
    for candidate in kinds.candidates(0, [], []):
        key = frozenset(candidate.conditions), candidate.label
        if key not in leaf_of or candidate.is_a_leaf:
            leaf_of[key] = candidate
    candidates = list(leaf_of.values())
    ballots = [kinds.ballot(each) for each in candidates]
    first = np.array([each.is_a_leaf for each in candidates], bool)
    chosen = select_rules(ballots, first, kinds.codes, kinds.mass, len(tree.classes))
    order = sorted(np.flatnonzero(chosen), key=lambda k: (ballots[k].label, -ballots[k].vote))
    rules = [kinds.rule(candidates[k], ballots[k]) for k in order]
    used = {split.column for rule in rules for split in rule.splits}
    columns = [column for column in tree.columns if column.name in used]
    voting = kinds.voting([ballots[k] for k in order], training.is_binary and training.has_costs)
    return training.model("rules", columns, rules, voting=voting).replaced(costs=tree.costs)


class _Kinds:
    """The training rows, with those that no test tells apart taken together."""

    def __init__(self, tree: Model, training: Training) -> None:
        self._model, self._tree, self._size = tree, tree.trees[0], len(tree.classes)
        bins, self._n_columns = tree.scorer.bins(training.table), len(tree.columns)
        salts = np.random.default_rng(0).integers(2**63, size=bins.shape[1], dtype=np.uint64)
        kind_of, kinds = pd.factorize(np.einsum("rc,c->r", bins, salts) + training.codes)
        example = np.empty(len(kinds), np.intp)
        example[kind_of] = np.arange(len(kind_of))
        self._bins, self.codes = np.ascontiguousarray(bins[example].T), training.codes[example]
        self._weights = np.bincount(kind_of, training.row_weights).astype(np.float64)
        self.mass = np.bincount(
            kind_of, training.mass if training.is_binary else training.row_weights
        ).astype(np.float64)
        sample = training.table[:: len(bins) // _ROWS_TO_COUNT_VALUES + 1]
        self._n_tests = {
            name: min(sample[name].nunique(), BIN_LIMIT - 1) for name in tree.columns_used
        }
        everyone = np.arange(len(kinds))
        self._counts = self._by_class(self._weights, everyone).clip(1e-6)
        self._class_weights = self._by_class(self.mass, everyone).clip(1e-6) / self._counts

    def candidates(
        self, number: int, path: list[Condition], failing: list[Flags]
    ) -> Iterator[_Candidate]:
        """One for each node below this one."""
        for child, condition in self._branches(number):
            below, fails = [*path, condition], [*failing, ~self._holds(condition)]
            node = self._tree.nodes[child]
            label = int((node.value * self._class_weights).argmax())
            if kept := self._generalised(fails, label):
                yield _Candidate(tuple(below[k] for k in kept), label, not node.split)
            yield from self.candidates(child, below, fails)

    def ballot(self, candidate: _Candidate) -> Ballot:
        holds = np.logical_and.reduce([self._holds(each) for each in candidate.conditions])
        rows = np.flatnonzero(holds).astype(np.uint32)
        vote = _laplace(self._by_class(self.mass, rows))[candidate.label]
        tests = (self._n_tests[condition[0][0].column] for condition in candidate.conditions)
        bits = sum(math.log2(self._n_columns * max(1, count - 1)) for count in tests)
        return Ballot(rows, candidate.label, float(vote), THEORY_SHARE * bits)

    def rule(self, candidate: _Candidate, ballot: Ballot) -> Tree:
        counts = self._by_class(self._weights, ballot.rows)
        others = counts + 1 / (self._size - 1)
        others[ballot.label] = counts[ballot.label] + 1
        value, vote = _printable(others), _printable(np.array([ballot.vote, 1 - ballot.vote]))[0]
        nodes, onward = [Node()], 0
        for split, is_left in (side for condition in candidate.conditions for side in condition):
            nodes[onward] = Node(split=replace(split, left=len(nodes), continues=False))
            onward = len(nodes) + (not is_left)
            nodes += [Node(), Node()]
        nodes[onward] = Node(rows=round(counts.sum(), 3), value=value)
        return Tree(nodes=tuple(nodes), output=ballot.label, vote=vote)

    def voting(self, ballots: list[Ballot], recalibrates: bool) -> Voting:
        everyone, uncovered = np.arange(len(self.codes)), np.ones(len(self.codes), bool)
        for ballot in ballots:
            uncovered[ballot.rows] = False
        counts, weights = self._counts, self._class_weights
        if recalibrates:
            weights = weights * [1, self._excess_odds(ballots, ~uncovered)]
        default = self._by_class(self._weights, everyone[uncovered]) + counts / counts.sum()
        return Voting(
            base_rates=tuple(float(f"{each:.6g}") for each in counts / counts.sum()),
            weights=tuple(float(f"{each:.4g}") for each in weights),
            default=_printable(default),
        )

    def _excess_odds(self, ballots: list[Ballot], covered: Flags) -> float:
        """Votes on rows weighted by regret lean to one class, even with the weights taken out."""
        counts, sums = self._by_class(self._weights, covered), np.zeros((2, len(self.codes)))
        if not counts.all():
            return 1.0
        for ballot in ballots:
            sums[:, ballot.rows] += 1 - ballot.vote
            sums[ballot.label, ballot.rows] += ballot.vote
        first, second = sums[:, covered] / self._class_weights[:, None]
        rate = counts[1] / counts.sum()
        return math.exp(-shift_to_mean(np.log(second / first), self._weights[covered], rate))

    def _branches(self, number: int) -> Iterator[tuple[int, Condition]]:
        chain, tree = self._tree.chain(number), self._tree
        # A row that the tree would share out fails every condition on that column.
        passed = [replace(link, missing=True) if self._model.mixes else link for link in chain]
        by_level = any(link.levels for link in chain)
        for branch, child in enumerate(tree.children(number)):
            sides = [(link, False) for link in passed[:branch]]
            if by_level and branch == len(chain):
                levels = tuple(sorted(level for link in chain for level in link.levels))
                missing = any(link.missing for link in passed)
                sides = [(replace(chain[0], levels=levels, missing=missing), False)]
            elif branch < len(chain):
                sides = [*([] if by_level else sides), (chain[branch], True)]
            if tree.nodes[child].rows > 0:
                yield child, tuple((replace(link, left=0), is_left) for link, is_left in sides)

    def _holds(self, condition: Condition) -> Flags:
        holds = np.ones(len(self.codes), bool)
        for split, is_left in condition:
            index, goes_left = self._model.scorer.predictor.test_of(split)
            holds &= (goes_left == is_left).take(self._bins[index])
        return holds

    def _generalised(self, failing: list[Flags], label: int) -> list[int]:
        """Drop conditions for as long as the confidence does not fall. Or all, if it is 0."""
        size, kept = self._size, list(range(len(failing)))
        n_failed = np.sum(failing, axis=0, dtype=np.uint8)
        # Where just one condition fails, this says which, from 1. Overflow elsewhere does no harm.
        blamed: Any = np.sum(
            np.arange(1, len(failing) + 1, dtype=np.uint8)[:, None] * failing, 0, np.uint8
        )
        while True:
            near = np.flatnonzero(n_failed <= 1)
            cells = blamed[near].astype(np.intp) * size + self.codes[near]
            table = np.bincount(cells, self.mass[near], (len(failing) + 1) * size).reshape(-1, size)
            without = _laplace(table[0] + table[1:][kept])[:, label].round(12)
            if len(kept) == 1 or without.max() < _laplace(table[0])[label].round(12):
                return kept if table[0, label] else []
            dropped = kept.pop(int(without.argmax()))
            n_failed -= failing[dropped]
            blamed -= np.uint8(dropped + 1) * failing[dropped].view(np.uint8)

    def _by_class(self, weights: Floats, rows: Any) -> Floats:
        return np.bincount(self.codes[rows], weights[rows], self._size).astype(np.float64)


def _laplace(masses: Floats) -> Floats:
    return np.asarray((masses + 1) / (masses.sum(axis=-1, keepdims=True) + 2))


def _printable(counts: Floats) -> tuple[float, ...]:
    return tuple(printable(counts[None] / counts.sum())[0].tolist())
