"""One C5.0 tree: C4.5 with its later refinements, pruned locally and then as a whole."""

import math
from dataclasses import dataclass, replace

import numpy as np

from csdt_lib.engine.classic.by_gain import c50_gain_floor
from csdt_lib.engine.classic.nodes import Cases, Node
from csdt_lib.engine.classic.pessimistic import Pessimist
from csdt_lib.engine.classic.weakest_links import prune_globally
from csdt_lib.engine.features import TextFeature
from csdt_lib.estimators.textbook.criterion import Criterion
from csdt_lib.estimators.textbook.nursery import Nursery
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Flags, Floats

C50 = Criterion(by_ratio=True)
TOO_MANY_LEVELS = 0.3  # for each row
CUT_SHARE = 0.1  # of the rows of an average class, on each side of a cut


@dataclass(frozen=True)
class C50Grower:
    nursery: Nursery
    barred: Flags
    grouping: bool
    min_records: float
    severity: float | None  # None leaves the tree unpruned
    prunes_globally: bool
    shares_missing: bool

    def tree(self, cases: Cases) -> Node:
        examples = self.nursery.examples
        choose = self.nursery.by_gain(
            "grouped" if self.grouping else "multiway",
            self.min_records,
            shares_missing=self.shares_missing,
            rows_per_cut_row=examples.n_classes / CUT_SHARE,
        )
        choose.barred = self.barred
        choose.gain_floor = c50_gain_floor(cases.weigh(examples.weights).sum() / examples.n_classes)
        root = self.nursery.grow(cases, choose, self.min_records)
        if self.severity is not None:
            Pessimist(examples, root, self.severity).prune(root, cases)
            if self.prunes_globally:
                prune_globally(root)
        return root

    def frozen(self, root: Node) -> Model:
        prior = root.counts / root.size

        def chances(node: Node) -> Floats:
            return (node.counts + prior) / (node.size + 1)

        return self.nursery.freeze(root, self.shares_missing, chances)

    def winnowed(self, generator: np.random.Generator) -> "C50Grower":
        """Without the columns that a tree on half the rows does not use, or is better without."""
        training, features = self.nursery.training, self.nursery.examples.binned.features
        learnt, held_out = next(training.inner_splits(2, generator))
        table, weights = training.table.take(held_out), training.row_weights[held_out]

        def cost(model: Model, masked: list[str]) -> float:
            chances = model.predict_proba(table.assign(**dict.fromkeys(masked, math.nan)))
            return round(float((weights * training.paid(chances, held_out)).sum()), 9)

        def without(dropped: set[str]) -> C50Grower:
            return replace(self, barred=np.array([each.column in dropped for each in features]))

        model = self.frozen(self.tree(Cases(learnt)))
        unused, before = set(training.directions) - set(model.columns_used), cost(model, [])
        if not model.columns_used:
            return self
        harmful = {name for name in model.columns_used if cost(model, [name]) < before}
        leaner = without(unused | harmful)
        if harmful and cost(leaner.frozen(leaner.tree(Cases(learnt))), []) > before:
            return without(unused)
        return leaner


def with_too_many_levels(nursery: Nursery) -> Flags:
    """Such columns name rows more than they describe them. They are used only if all are such."""
    limit = TOO_MANY_LEVELS * nursery.examples.weights.sum()
    features = nursery.examples.binned.features
    many = np.array(
        [isinstance(each, TextFeature) and len(each.levels) >= limit for each in features]
    )
    return np.asarray(many & ~many.all())
