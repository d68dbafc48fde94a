"""Attribute usage: for how many of the training rows a model looks at each column."""

from collections.abc import Iterator

import numpy as np

from csdt_lib.engine.binning import Bins
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model
from csdt_lib.model.scorer import Scorer
from csdt_lib.tables.columns import Flags


def attribute_usage(model: Model, training: Training) -> dict[str, float]:
    """The most used first. A rule counts for the rows that it covers."""
    names = model.columns_used
    uses = np.zeros((len(training.codes), len(names)), bool)
    for scorer in model.scorer.members or [model.scorer]:
        for each in _uses_by_tree(scorer, scorer.bins(training.table), names):
            uses |= each
    shares = np.einsum("r,rc->c", training.row_weights, uses) / training.class_weights.sum()
    return dict(sorted(zip(names, shares.round(4).tolist(), strict=True), key=lambda p: -p[1]))


def _uses_by_tree(scorer: Scorer, bins: Bins, names: tuple[str, ...]) -> Iterator[Flags]:
    for index, tree in enumerate(scorer.model.trees):
        on_the_way = np.zeros((len(tree.nodes), len(names)), bool)
        for number, node in enumerate(tree.nodes):
            if node.split:
                children = slice(node.split.left, node.split.left + 2)
                on_the_way[children] = on_the_way[number]
                on_the_way[children, names.index(node.split.column)] = True
        on_the_way[[not node.value for node in tree.nodes]] = False
        yield on_the_way.take(scorer.stops(bins, index), axis=0)
