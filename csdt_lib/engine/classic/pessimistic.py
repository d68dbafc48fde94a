"""C4.5's pruning: each leaf is charged an upper limit on its errors, and subtrees may be raised."""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from csdt_lib.engine.binning import MISSING_BIN
from csdt_lib.engine.classic.nodes import Cases, Examples, Node

SIMPLER_WINS_WITHIN = 0.1
RAISED_SHARE = 0.1

Charge = Callable[[Node, Cases, float], float]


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
        self._charges: dict[Node, float] = {}  # of each pruned subtree
        self._has_gaps = bool((examples.binned.bins == MISSING_BIN).any())

    def prune(self, node: Node, cases: Cases) -> float:
        """Prune in place, bottom up, and return the errors charged to what is left."""
        self._charges[node] = charge = self._pruned(node, cases)
        return charge

    def _pruned(self, node: Node, cases: Cases) -> float:
        as_leaf = self._as_leaf(node)
        if not node.test:
            return as_leaf
        divided = dict(zip(node.children, self._examples.divide(node.test, cases), strict=True))
        as_it_is = sum(self.prune(child, own) for child, own in divided.items())
        large = (c for c in node.children if c.test and c.size >= RAISED_SHARE * node.size)
        largest = max(large, key=lambda child: child.size, default=None)
        limit = as_it_is + SIMPLER_WINS_WITHIN
        raised = self._raised(largest, cases, divided, limit) if largest else math.inf
        if as_leaf <= min(as_it_is, raised) + SIMPLER_WINS_WITHIN:
            node.make_leaf()
            return as_leaf
        if not largest or raised > limit:
            return as_it_is
        node.test, node.children = largest.test, largest.children
        self._recount(node, cases)
        return self._pruned(node, cases)

    def _raised(self, child: Node, cases: Cases, divided: dict[Node, Cases], limit: float) -> float:
        """The charge on the child's subtree were it given all its parent's rows, up to `limit`."""
        if self._has_gaps:  # more rows change how those with a missing value are shared out
            return self._given(child, cases, limit)
        rows = np.concatenate([own.rows for other, own in divided.items() if other is not child])
        return self._charges[child] + self._added(child, Cases(rows), limit - self._charges[child])

    def _as_leaf(self, node: Node) -> float:
        """The rows set how far errors may exceed those seen; their classes' weights price that."""
        mass, counts = node.mass.tolist(), node.counts.tolist()
        label, rows = mass.index(max(mass)), sum(counts)
        wrong, errors = sum(mass) - mass[label], max(0.0, rows - counts[label])
        weight = self._class_weights[1 - label] if len(mass) == 2 else 1.0
        return float(wrong + weight * (charged_errors(rows, errors, self._confidence) - errors))

    def _given(self, node: Node, cases: Cases, limit: float) -> float:
        """The charge on this subtree were it given these rows instead of its own."""
        if not node.test:
            return self._as_leaf(self._examples.node(cases))
        return self._over_children(self._given, node, cases, limit)

    def _added(self, node: Node, cases: Cases, limit: float) -> float:
        """What these rows would add to the charge on this subtree, beside its own."""
        if not node.test:
            more = self._examples.node(cases)
            joined = Node(node.counts + more.counts, node.mass + more.mass)
            return self._as_leaf(joined) - self._charges[node]
        return self._over_children(self._added, node, cases, limit)

    def _over_children(self, charge_of: Charge, node: Node, cases: Cases, limit: float) -> float:
        """The sum, as far as it matters: to `limit`."""
        assert node.test
        charge = 0.0
        for child, own in zip(node.children, self._examples.divide(node.test, cases), strict=True):
            if charge <= limit and len(own.rows):
                charge += charge_of(child, own, limit - charge)
        return charge

    def _recount(self, node: Node, cases: Cases) -> None:
        counted = self._examples.node(cases)
        node.counts, node.mass = counted.counts, counted.mass
        if node.test:
            for pair in zip(node.children, self._examples.divide(node.test, cases), strict=True):
                self._recount(*pair)
