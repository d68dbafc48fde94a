"""C4.5's pruning: each leaf is charged an upper limit on its errors, and subtrees may be raised."""

import math
from statistics import NormalDist

import numpy as np

from csdt_lib.engine.classic.nodes import Cases, Examples, Node

SIMPLER_WINS_WITHIN = 0.1
RAISED_SHARE = 0.1


def charged_errors(rows: float, errors: float, confidence: float) -> float:
    """
    >>> round(charged_errors(6, 0, 0.25), 3), round(charged_errors(16, 1, 0.25), 3)
    (1.238, 2.476)
    """
    if rows <= 0:
        return 0.0
    if errors < 1:
        flawless = rows * (1 - math.pow(confidence, 1 / rows))
        return flawless + (errors and errors * (charged_errors(rows, 1, confidence) - flawless))
    z, rate = (
        max(0.0, NormalDist().inv_cdf(max(1 - confidence, 0.5))),
        min(1, (errors + 0.5) / rows),
    )
    reach = z * math.sqrt(rate * (1 - rate) / rows + z * z / (4 * rows * rows))
    return rows * (rate + z * z / (2 * rows) + reach) / (1 + z * z / rows)


class Pessimist:
    def __init__(self, examples: Examples, root: Node, severity: float) -> None:
        self._examples, self._confidence = examples, max(1 - severity / 100, 1e-6)
        self._class_weights = root.mass / np.where(root.counts > 0, root.counts, 1)

    def prune(self, node: Node, cases: Cases) -> float:
        """Prune in place, bottom up, and return the errors charged to what is left."""
        as_leaf = self._as_leaf(node)
        if not node.test:
            return as_leaf
        divided = self._examples.divide(node.test, cases)
        as_it_is = sum(map(self.prune, node.children, divided))
        large = (c for c in node.children if c.test and c.size >= RAISED_SHARE * node.size)
        largest = max(large, key=lambda child: child.size, default=None)
        raised = (
            self._given(largest, cases, as_it_is + SIMPLER_WINS_WITHIN) if largest else math.inf
        )
        if as_leaf <= min(as_it_is, raised) + SIMPLER_WINS_WITHIN:
            node.make_leaf()
            return as_leaf
        if not largest or raised > as_it_is + SIMPLER_WINS_WITHIN:
            return as_it_is
        node.test, node.children = largest.test, largest.children
        self._recount(node, cases)
        return self.prune(node, cases)

    def _as_leaf(self, node: Node) -> float:
        """The rows set how far errors may exceed those seen; their classes' weights price that."""
        label = int(node.mass.argmax())
        rows, wrong = node.size, float(node.mass.sum() - node.mass[label])
        errors = max(0.0, rows - float(node.counts[label]))
        weight = self._class_weights[1 - label] if len(node.mass) == 2 else 1.0
        return wrong + float(weight) * (charged_errors(rows, errors, self._confidence) - errors)

    def _given(self, node: Node, cases: Cases, limit: float) -> float:
        """The charge on this subtree were it given these rows, as far as it matters: to `limit`."""
        if not node.test:
            return self._as_leaf(self._examples.node(cases))
        charge = 0.0
        for child, own in zip(node.children, self._examples.divide(node.test, cases), strict=True):
            if charge <= limit and len(own.rows):
                charge += self._given(child, own, limit - charge)
        return charge

    def _recount(self, node: Node, cases: Cases) -> None:
        counted = self._examples.node(cases)
        node.counts, node.mass = counted.counts, counted.mass
        if node.test:
            for pair in zip(node.children, self._examples.divide(node.test, cases), strict=True):
                self._recount(*pair)
