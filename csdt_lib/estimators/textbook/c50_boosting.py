"""C5.0's trials: each tree is grown with more weight on the rows that the last one got wrong."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from csdt_lib.engine.classic.weakest_links import prune_to_size
from csdt_lib.estimators.rule_sets import rule_set
from csdt_lib.estimators.textbook.c50_tree import C50Grower
from csdt_lib.model.model import Model

TOO_WEAK = 0.49
LATER_LEAVES = 1.1  # for each leaf of the first tree


def trials(grower: C50Grower, count: int, as_rules: bool) -> Iterator[Model]:
    """The trials see costs only as the rows' weights, so each votes for its likeliest class."""
    nursery, training = grower.nursery, grower.nursery.training
    weights, mass = nursery.examples.weights, nursery.examples.mass
    blind = training.without_costs()
    boost, most_leaves = np.ones(len(weights)), math.inf
    for trial in range(count):
        boosted = mass * boost
        counted = boosted if mass is weights else weights * boost
        root = replace(grower, nursery=nursery.reweighted(counted, boosted)).tree(
            nursery.examples.everyone
        )
        prune_to_size(root, most_leaves)
        most_leaves = most_leaves if trial else LATER_LEAVES * root.n_leaves
        for node in root.walk():
            node.counts = node.mass
        model = grower.frozen(root).replaced(costs=blind.costs)
        if as_rules:
            model = rule_set(model, replace(blind, weights=boosted))
        is_wrong = model.decide(training.table) != training.codes
        right, wrong = boosted[~is_wrong].sum(), boosted[is_wrong].sum()
        is_useless = wrong >= TOO_WEAK * (right + wrong) or not model.n_splits_
        if not trial or not is_useless:
            yield model
        if is_useless or not wrong:
            return
        moved = (right - wrong) / 4
        boost = np.where(
            is_wrong, boost + moved / mass[is_wrong].sum(), boost * (1 - moved / right)
        )
