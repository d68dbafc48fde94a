"""How well blocks settle the class. Each measure is a figure per row, and higher is better."""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from csdt_lib.costs.stakes import Stakes
from csdt_lib.rough_sets.blocks import Blocks, blocks_of, blocks_without_each, class_counts
from csdt_lib.tables.columns import Flags, Floats, Integers

Measure = Callable[[Blocks], float]


def positive_region(blocks: Blocks, classes: Integers, beta: float = 1.0) -> Flags:
    """Which rows lie in a block whose largest class has a share of at least `beta`."""
    counts = class_counts(blocks, classes)
    return np.asarray((counts.max(axis=0) / counts.sum(axis=0) >= beta)[blocks])


def dependency(blocks: Blocks, classes: Integers, beta: float = 1.0) -> float:
    """The share of rows in the positive region."""
    return float(positive_region(blocks, classes, beta).mean())


def class_dependency(blocks: Blocks, classes: Integers) -> Floats:
    """The share of each class's rows in the positive region."""
    return np.asarray(np.bincount(classes, positive_region(blocks, classes)) / np.bincount(classes))


def significance(codes: Integers, classes: Integers) -> list[float]:
    """The dependency that the columns lose without each one."""
    full = dependency(blocks_of(codes), classes)
    return [full - dependency(blocks, classes) for blocks in blocks_without_each(codes)]


def summed_entropy(counts: Integers) -> Floats:
    """For class counts (down) in groups (across), each group's entropy in bits times its rows."""
    sizes = counts.sum(axis=0)
    return np.asarray((xlogy(sizes, sizes) - xlogy(counts, counts).sum(axis=0)) / np.log(2))


def certainty(blocks: Blocks, classes: Integers) -> float:
    """Minus the entropy of the class, given the block."""
    counts = class_counts(blocks, classes)
    mixed = counts[:, counts.max(axis=0) < counts.sum(axis=0)]
    return -float(summed_entropy(mixed).sum()) / len(blocks)


def thrift(blocks: Blocks, stakes: Stakes, defer_cost: float | None = None) -> float:
    """Minus the mean cost, when each block takes its cheapest action."""
    least = np.min([np.bincount(blocks, costs) for costs in stakes.by_decision], axis=0)
    if defer_cost is not None:
        least = np.minimum(least, defer_cost * np.bincount(blocks))
    return -float(least.sum()) / len(blocks)
