"""Cost-complexity pruning that counts prices, and picks among several ways to grow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine.classic.held_out import Loss, Toll
from csdt_lib.engine.classic.nodes import Cases, Examples, Node
from csdt_lib.tables.columns import Flags, Floats

Grower = Callable[[Cases], Node]
# For each node, what its rows lose if it is a leaf, and what they pay if it is not.
Ledger = dict[Node, tuple[float, float]]


@dataclass(frozen=True)
class Auditor:
    """A test stays if it saves more than its toll and a charge, in money, for being there."""

    examples: Examples
    loss: Loss
    toll: Toll
    charges: Floats

    def best(self, growers: Sequence[Grower], folds: Sequence[tuple[Cases, Cases]]) -> Node:
        """Each fold has rows to grow on and rows to judge on. A tie goes to the highest charge."""
        curves = np.array([sum(self._curve(grow, *fold) for fold in folds) for grow in growers])
        charge, grower = np.argwhere(curves.min() + 1e-9 * abs(curves.min()) >= curves.T)[-1]
        root = growers[int(grower)](everyone := self.examples.everyone)
        for node, stays in self._stays(root, everyone).items():
            if not stays[charge]:
                node.make_leaf()
        return root

    def _curve(self, grow: Grower, learnt: Cases, held_out: Cases) -> Floats:
        """What the held-out rows cost in all, under each charge."""
        root = grow(learnt)
        stays, ledger = self._stays(root, learnt), self._ledger(root, held_out)

        def total(node: Node) -> Floats:
            as_leaf, toll = ledger[node]
            return np.where(stays[node], toll + sum(map(total, node.children)), as_leaf)

        return total(root)

    def _stays(self, root: Node, cases: Cases) -> dict[Node, Flags]:
        ledger, least, stays = self._ledger(root, cases), dict[Node, Floats](), {}
        for node in reversed(list(root.walk())):
            as_leaf, toll = ledger[node]
            as_test = toll + self.charges + sum(least[child] for child in node.children)
            stays[node] = (as_test < as_leaf) & bool(node.children)
            least[node] = np.where(stays[node], as_test, as_leaf)
        return stays

    def _ledger(self, root: Node, cases: Cases) -> Ledger:
        ledger, waiting = {}, [(root, root, cases, tuple[int, ...]())]
        while waiting:
            node, parent, own, path = waiting.pop()
            speaker = node.speaker(parent)
            ledger[node] = self.loss(speaker, own), self.toll(node, own, path) if node.test else 0.0
            if node.test:
                below = self.examples.descend(node, own)
                waiting += [
                    (child, speaker, its, (*path, node.test.column)) for child, its in below
                ]
        return ledger
