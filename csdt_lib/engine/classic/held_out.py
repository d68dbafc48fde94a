"""Pruning by what each node would lose on rows that the tree was not grown on."""

from collections.abc import Callable

from csdt_lib.engine.classic.nodes import Cases, Examples, Node

# What these rows lose if the node's training rows answer for them.
Loss = Callable[[Node, Cases], float]
# What these rows pay for the node's test, given the columns tested on the way there.
Toll = Callable[[Node, Cases, tuple[int, ...]], float]


def prune_on(
    root: Node, cases: Cases, examples: Examples, loss: Loss, toll: Toll | None = None
) -> None:
    """Bottom up, make a node a leaf if that loses no more."""

    def prune(node: Node, parent: Node, own: Cases, path: tuple[int, ...]) -> float:
        speaker = node.speaker(parent)
        as_leaf = loss(speaker, own) if len(own.rows) else 0.0
        if node.test and len(own.rows):
            below, children = (*path, node.test.column), examples.descend(node, own)
            as_it_is = sum(prune(child, speaker, rows, below) for child, rows in children)
            as_it_is += toll(node, own, path) if toll else 0.0
            if as_leaf > as_it_is + 1e-9 * abs(as_it_is):
                return as_it_is
        node.make_leaf()
        return as_leaf

    prune(root, root, cases, ())
