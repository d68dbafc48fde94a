"""The training rows made ready to grow textbook trees on, and to freeze them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.classic import hunt
from csdt_lib.engine.classic.by_gain import ByGain
from csdt_lib.engine.classic.candidates import GROUPED, MULTIWAY, TWO_WAY, Search
from csdt_lib.engine.classic.counters import BinCounter, RowCounter, ValueCounter
from csdt_lib.engine.classic.nodes import Cases, Examples, Node
from csdt_lib.engine.features import TextFeature
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.binning import bin_training
from csdt_lib.estimators.textbook.criterion import Criterion
from csdt_lib.estimators.textbook.ordering import in_stated_order
from csdt_lib.estimators.training import Training
from csdt_lib.model.classic_freezing import Chances, ClassicFreezer
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats, numbers

BRANCHING = {"binary": TWO_WAY, "multiway": MULTIWAY, "grouped": GROUPED}


def frequencies(node: Node) -> Floats:
    return np.asarray(node.counts / node.size)


@dataclass(frozen=True)
class Nursery:
    training: Training
    examples: Examples
    criterion: Criterion
    exact: bool

    @classmethod
    def of(
        cls, training: Training, criterion: Criterion, exact: bool, workers: Workers
    ) -> "Nursery":
        binned, is_ordered = in_stated_order(bin_training(training, workers), training.table)
        columns = [
            binned.bins[:, index].copy()
            if isinstance(feature, TextFeature)
            else np.ascontiguousarray(numbers(training.table[feature.column]))
            for index, feature in enumerate(binned.features)
        ]
        weights = np.ascontiguousarray(training.row_weights)
        mass = training.mass if training.has_costs else weights
        examples = Examples(
            binned, columns, training.codes, len(training.labels), weights, mass, is_ordered
        )
        return cls(training, examples, criterion, exact)

    def reweighted(self, weights: Floats, mass: Floats) -> "Nursery":
        return replace(self, examples=replace(self.examples, weights=weights, mass=mass))

    def by_gain(self, splits: str, min_rows: float, **changes: Any) -> ByGain:
        """The criterion's chooser. `changes` replace fields of its `Search`."""
        criterion, examples, n_stats = self.criterion, self.examples, self._counter.n_stats
        first = 1 + examples.n_classes if criterion.own_stats else 1
        search = Search(
            criterion.impurity.address,
            first,
            n_stats,
            examples.n_classes,
            float(min_rows),
            BRANCHING[splits],
            shares_missing=criterion.by_ratio,
            by_ratio=criterion.by_ratio,
            charges_cuts=criterion.by_ratio,
            subsets=criterion.subsets,
        )
        is_text, room = examples.is_nominal, len(examples.codes) if self.exact else 0
        barred, room = np.zeros_like(is_text), max(room, BIN_LIMIT)
        return ByGain(
            search._replace(**changes), is_text, barred, room, n_stats, criterion.falls_back
        )

    def chooser(self, splits: str, min_rows: float) -> hunt.Chooser:
        if test := self.criterion.by_significance:
            return test(self.examples.is_nominal, self.examples.n_classes, min_rows)
        return self.by_gain(splits, min_rows)

    def grow(
        self, cases: Cases, choose: hunt.Chooser, min_rows: float, depth: int = hunt.MAX_DEPTH
    ) -> Node:
        return hunt.grow(self.examples, cases, self._counter, choose, min_rows, depth)

    def cost(self, chances: Floats, cases: Cases) -> float:
        """What the rows cost if each is decided by these chances."""
        training, rows = self.training, cases.rows.astype(np.intp)  # or each look-up casts them
        if self._has_flat_costs and len(rows):
            paid = training.stakes.by_decision[training.decide(chances, rows[:1])[0]].take(rows)
        else:
            paid = training.paid(chances, rows)
        return float((cases.weigh(self.examples.weights) * paid).sum())

    def freeze(self, root: Node, mixes: bool, chances: Chances = frequencies) -> Model:
        freezer = ClassicFreezer(self.examples.binned, mixes)
        tree = freezer.classic_tree(root, chances)
        return self.training.model("tree", freezer.columns(), [tree], mixes=mixes)

    @cached_property
    def _has_flat_costs(self) -> bool:
        return not self.training.costs.columns

    @cached_property
    def _counter(self) -> RowCounter:
        return (ValueCounter if self.exact else BinCounter)(self.examples, self._stats())

    def _stats(self) -> Floats:
        """As `Search` describes them."""
        examples, criterion = self.examples, self.criterion
        mass = examples.mass if criterion.weighs_costs else examples.weights
        classes = [mass * (examples.codes == code) for code in range(1, examples.n_classes)]
        own: Floats | list[Floats] = (
            criterion.own_stats(self.training) if criterion.own_stats else []
        )
        return np.column_stack([examples.weights, mass, *classes, *own])
