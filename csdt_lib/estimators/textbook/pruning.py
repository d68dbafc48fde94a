"""Each way of pruning, by name. It grows the tree too, as some must hold rows out first."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine.classic.held_out import Toll, prune_on
from csdt_lib.engine.classic.nodes import Cases, Node
from csdt_lib.engine.classic.pessimistic import Pessimist
from csdt_lib.engine.classic.weakest_links import errors, prune_by_complexity, prune_globally
from csdt_lib.estimators.textbook.nursery import Nursery, frequencies

SEVERITY = 75.0
HOLD_OUT_ONE_IN = 3
COMPLEXITY_FOLDS = 5


@dataclass(frozen=True)
class Pruner:
    """On a table too small to spare rows, the training rows stand in for the held-out ones."""

    nursery: Nursery
    grow: Callable[[Cases], Node]
    generator: np.random.Generator
    severity: float = SEVERITY
    toll: Toll | None = None

    def unpruned(self) -> Node:
        return self.grow(self.nursery.examples.everyone)

    def pessimistic(self) -> Node:
        root, examples = self.unpruned(), self.nursery.examples
        Pessimist(examples, root, self.severity).prune(root, examples.everyone)
        return root

    def globally(self) -> Node:
        prune_globally(root := self.pessimistic())
        return root

    def reduced_error(self) -> Node:
        root, held_out = self._grown_on_a_part()
        prune_on(root, held_out, self.nursery.examples, self._errors)
        return root

    def money(self) -> Node:
        root, held_out = self._grown_on_a_part()
        prune_on(root, held_out, self.nursery.examples, self._cost, self.toll)
        return root

    def money_in_training(self) -> Node:
        root, examples = self.unpruned(), self.nursery.examples
        prune_on(root, examples.everyone, examples, self._cost, self.toll)
        return root

    def cost_complexity(self, standard_errors: float = 0) -> Node:
        training = self.nursery.training
        if not training.can_hold_out:
            return self.money_in_training()
        root, splits = self.unpruned(), training.inner_splits(COMPLEXITY_FOLDS, self.generator)
        folds = ((self.grow(Cases(learnt)), Cases(held_out)) for learnt, held_out in splits)
        prune_by_complexity(root, folds, self.nursery.examples, errors, self._cost, standard_errors)
        return root

    def within_one_standard_error(self) -> Node:
        return self.cost_complexity(standard_errors=1)

    def _grown_on_a_part(self) -> tuple[Node, Cases]:
        training = self.nursery.training
        if not training.can_hold_out:
            return self.unpruned(), self.nursery.examples.everyone
        learnt, held_out = next(training.inner_splits(HOLD_OUT_ONE_IN, self.generator))
        return self.grow(Cases(learnt)), Cases(held_out)

    def _errors(self, node: Node, cases: Cases) -> float:
        examples = self.nursery.examples
        is_wrong = examples.codes.take(cases.rows) != node.counts.argmax()
        return float(cases.weigh(examples.weights)[is_wrong].sum())

    def _cost(self, node: Node, cases: Cases) -> float:
        return self.nursery.cost(frequencies(node), cases)


PRUNINGS: dict[str, Callable[[Pruner], Node]] = {
    "none": Pruner.unpruned,
    "pessimistic": Pruner.pessimistic,
    "global": Pruner.globally,
    "reduced-error": Pruner.reduced_error,
    "cost-complexity": Pruner.cost_complexity,
    "cost-complexity-1se": Pruner.within_one_standard_error,
    "money": Pruner.money,
    "money-in-training": Pruner.money_in_training,
}
