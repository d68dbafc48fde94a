"""Prunings that undo first the tests which save least for each leaf that they add."""

import math
from collections.abc import Callable, Iterable
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.classic.held_out import Loss
from csdt_lib.engine.classic.nodes import Cases, Examples, Node
from csdt_lib.tables.columns import Floats

Risk = Callable[[Node], float]  # on the training rows, of the node as a leaf
_price = attrgetter("price")


class Link(NamedTuple):
    """Making `node` a leaf, once the weaker links below it have gone."""

    price: float  # the risk added for each leaf removed
    risk: float
    leaves: int
    node: Node


def errors(node: Node) -> float:
    mass = node.mass.tolist()
    return float(sum(mass) - max(mass))


def weakest_links(root: Node, risk: Risk) -> list[Link]:
    """Breiman's sequence, weakest first."""
    below: dict[Node, list[Link]] = {}
    for node in reversed(list(root.walk())):
        links = [link for child in node.children for link in below.pop(child)]
        links.sort(key=_price)
        if node.children:
            saved = risk(node) - sum(map(risk, node.children))
            leaves = max(1, sum(child.size > 0 for child in node.children) - 1)
            while links and links[-1].price >= round(saved / leaves, 9):  # they go when it does
                stronger = links.pop()
                saved, leaves = saved + stronger.risk, leaves + stronger.leaves
            links.append(Link(round(saved / leaves, 9), saved, leaves, node))
        below[node] = links
    return below[root]


def prune_globally(root: Node) -> None:
    """Add at most one standard error to the training errors. Equal links go together."""
    before = sum(errors(node) for node in root.walk() if not node.children)
    allowed = math.sqrt(max(0.0, before * (1 - before / root.mass.sum()))) + 1e-9
    for _, tied in groupby(weakest_links(root, errors), _price):
        links = list(tied)
        if (allowed := allowed - sum(link.risk for link in links)) < 0:
            return
        for link in links:
            link.node.make_leaf()


def prune_to_size(root: Node, max_leaves: float) -> None:
    excess = root.n_leaves - max_leaves
    for link in weakest_links(root, errors):
        if excess <= 0 or link.node is root:
            return
        excess -= link.leaves
        link.node.make_leaf()


def prune_by_complexity(
    root: Node,
    folds: Iterable[tuple[Node, Cases]],
    examples: Examples,
    risk: Risk,
    loss: Loss,
    standard_errors: float,
) -> None:
    """Each fold brings a tree and the rows that it has not seen. Prices are for one row."""
    links = weakest_links(root, risk)
    prices = np.unique([0.0, *(max(0.0, link.price) for link in links)])
    tried = np.append(np.sqrt(prices[:-1] * prices[1:]), np.inf)
    curves = np.array(
        [
            _curve(tree, cases, examples, risk, loss, tried * tree.size / root.size)
            for tree, cases in folds
        ]
    )
    means = curves.mean(axis=0)
    error = curves[:, means.argmin()].std(ddof=1) / math.sqrt(len(curves))
    chosen = np.flatnonzero(means <= means.min() + standard_errors * error + 1e-9)[-1]
    for link in links:
        if link.price <= prices[chosen]:
            link.node.make_leaf()


def _curve(
    root: Node, cases: Cases, examples: Examples, risk: Risk, loss: Loss, prices: Floats
) -> Floats:
    """The held-out loss of the tree, pruned at each price.

    A node is a leaf from `start`, its own link's price, up to `end`, the least of those above it.
    For many that span is empty, and their loss is not needed.
    """
    starts = {link.node: int(prices.searchsorted(link.price)) for link in weakest_links(root, risk)}
    steps, waiting = np.zeros(len(prices) + 1), [(root, root, cases, len(prices))]
    while waiting:
        node, above, own, end = waiting.pop()
        if not (end and len(own.rows)):
            continue
        speaker, start = node.speaker(above), min(end, starts.get(node, end if node.test else 0))
        if start < end:
            lost = loss(speaker, own)
            steps[start] += lost
            steps[end] -= lost
        waiting += [(child, speaker, rows, start) for child, rows in examples.descend(node, own)]
    return np.cumsum(steps)[:-1]
