"""Give a tree that was grown on resampled rows the probabilities of the real ones.

Weights restore each class's total, but not its spread: a tree seeks out the corners that
undersampling emptied or that only synthetic rows fill, and is then far too sure of them.
"""

import numpy as np

from csdt_lib.engine.calibration import printable, shrunk_shares
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Node, Tree
from csdt_lib.model.predictor import Predictor


def recounted(model: Model, real: Rows) -> Model:
    """The same splits, with each node's size and class shares counted on the real rows."""
    (tree,), (routes,) = model.trees, Predictor(model.columns, model.trees).routes
    leaves = np.array([rule.node for rule in model.rules()])[model.rule_of(real.features)]
    weights = 1.0 if real.weights is None else real.weights
    counts = np.column_stack(
        [
            np.bincount(leaves, real.actual(label) * weights, len(tree.nodes))
            for label in model.classes
        ]
    ).astype(np.float64)
    for parent in reversed(routes.splits):
        counts[parent] = counts[routes.left[parent]] + counts[routes.left[parent] + 1]

    shares = printable(shrunk_shares(routes, counts))
    nodes = tuple(
        Node(rows=rows, value=tuple(value), split=node.split)
        for node, rows, value in zip(tree.nodes, counts.sum(axis=1), shares, strict=True)
    )
    fields = {name: getattr(model, name) for name in Model.model_fields}
    return Model(**fields | {"trees": (Tree(nodes=nodes),)})
