"""Pruning by what each node would lose on rows that the tree was not grown on."""

from collections.abc import Callable

from csdt_lib.engine.classic.nodes import Cases, Examples, Node

# What these rows lose if the node's training rows answer for them.
Loss = Callable[[Node, Cases], float]
# What these rows pay for the node's test, given the columns tested on the way there.
Toll = Callable[[Node, Cases, tuple[int, ...]], float]


def losses_as_leaves(root: Node, cases: Cases, examples: Examples, loss: Loss) -> dict[Node, float]:
    losses, waiting = {}, [(root, root, cases)]
    while waiting:
        node, parent, own = waiting.pop()
        speaker = node.speaker(parent)
        losses[node] = loss(speaker, own) if len(own.rows) else 0.0
        waiting += [(child, speaker, rows) for child, rows in examples.descend(node, own)]
    return losses


def prune_on(
    root: Node, cases: Cases, examples: Examples, loss: Loss, toll: Toll | None = None
) -> None:
    """Bottom up, make a node a leaf if that loses no more."""
    as_leaf = losses_as_leaves(root, cases, examples, loss)

    def prune(node: Node, own: Cases, path: tuple[int, ...]) -> float:
        if not node.test:
            return as_leaf[node]
        below = (*path, node.test.column)
        as_it_is = sum(prune(child, rows, below) for child, rows in examples.descend(node, own))
        as_it_is += toll(node, own, path) if toll else 0.0
        if as_leaf[node] > as_it_is + 1e-9 * abs(as_it_is):
            return as_it_is
        node.make_leaf()
        return as_leaf[node]

    prune(root, cases, ())
