"""Cost-complexity pruning that counts prices, and picks among several ways to grow."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine.classic.held_out import Loss
from csdt_lib.engine.classic.nodes import Cases, Examples, Node
from csdt_lib.tables.columns import Flags, Floats

CHARGES = 2.0 ** np.arange(-1, 7)  # for a test, in errors
STANDARD_ERRORS = 0.5  # by which a later grower must beat the first

Grower = Callable[[Cases], Node]
# Which of the rows at a node take its test, given the columns on the way, and what they pay.
Gate = Callable[[Node, Cases, tuple[int, ...]], tuple[Flags, float]]
# For each node, what its rows lose if it is a leaf, and what is paid or lost there otherwise.
Ledger = dict[Node, tuple[float, float]]


@dataclass(frozen=True)
class Auditor:
    """A test stays if it saves more than its toll and a charge for being there."""

    examples: Examples
    loss: Loss
    gate: Gate
    one_error: float  # in money, on a typical row of the rarest class

    def best(self, growers: Sequence[Grower], folds: Sequence[tuple[Cases, Cases]]) -> Node:
        """Each fold has rows to grow on and rows to judge on. A tie goes to the highest charge."""
        curves = np.array([sum(self._curve(grow, *fold) for fold in folds) for grow in growers])
        # A cost varies by chance as a count of errors does.
        curves[1:] += STANDARD_ERRORS * math.sqrt(self.one_error * abs(curves.min()))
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
            as_test = toll + CHARGES * self.one_error + sum(least[child] for child in node.children)
            stays[node] = (as_test < as_leaf) & bool(node.children)
            least[node] = np.where(stays[node], as_test, as_leaf)
        return stays

    def _ledger(self, root: Node, cases: Cases) -> Ledger:
        ledger, waiting = {}, [(root, root, cases, tuple[int, ...]())]
        while waiting:
            node, parent, own, path = waiting.pop()
            speaker = node.speaker(parent)
            as_leaf, toll = self.loss(speaker, own), 0.0
            if node.test:
                go_on, toll = self.gate(node, own, path)
                if not go_on.all():
                    toll += self.loss(speaker, Cases(own.rows[~go_on]))
                    own = Cases(own.rows[go_on])
                below, path = self.examples.descend(node, own), (*path, node.test.column)
                waiting += [(child, speaker, its, path) for child, its in below]
            ledger[node] = as_leaf, toll
        return ledger
