"""Blocks judged by how well they predict rows that are held out of them, one at a time.

Dependency rises with every column, noise included, as blocks shrink to single rows. A row left
out of its own block gains nothing from that. Leaving out is arithmetic on the blocks' class
counts, so every row serves as a held-out row at the price of one pass.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.rough_sets.blocks import class_counts, split_blocks
from csdt_lib.tables.columns import Floats

# A block's log odds are expected to stay within about 1 / sqrt(this) of its parent's.
PRIOR_PRECISION = 2.0
_NEVER_CERTAIN = 1e-9


@dataclass(frozen=True)
class Partition:
    """The blocks of some columns, and what they predict."""

    classes: NDArray[np.intp]
    blocks: NDArray[np.intp]
    held_out: Floats
    """By block and class: the probability that such a row gets for its class from the others."""

    @classmethod
    def whole(cls, classes: NDArray[np.intp]) -> "Partition":
        """No columns: one block, which predicts the prior."""
        prior = np.bincount(classes) / len(classes)
        return cls(classes, np.zeros_like(classes), prior[None, :])

    def split(self, columns: NDArray[np.uint8]) -> "Partition":
        """The partition after these columns are added, in order."""
        blocks, held_out = self.blocks, self.held_out
        for column in columns:
            finer = split_blocks(blocks, column)
            counts = class_counts(finer, self.classes)
            parent = np.empty(len(counts), np.intp)
            parent[finer] = blocks
            sizes = counts.sum(axis=1, keepdims=True)
            blocks = finer
            held_out = _leave_one_out(np.maximum(counts, 1), sizes, held_out[parent])
        return Partition(self.classes, blocks, held_out)

    def log_likelihoods(self) -> Floats:
        """Each row's held-out log likelihood."""
        return np.log(self.held_out)[self.blocks, self.classes]

    def gains(self, columns: NDArray[np.uint8]) -> Floats:
        """What each column alone would add to the summed log likelihood."""
        return np.asarray(_gains(self.blocks, self.classes, self.held_out, columns))


def _leave_one_out(same_class: Any, size: Any, parent: Any) -> Any:
    """A class's share among a row's block-mates, drawn towards what the parent block said."""
    prior_rows = PRIOR_PRECISION / (parent * (1 - parent) + _NEVER_CERTAIN)
    return (same_class - 1 + prior_rows * parent) / (size - 1 + prior_rows)


_leave_one_out_of_cell = inner(_leave_one_out)


@kernel
def _gains(
    blocks: NDArray[np.intp],
    classes: NDArray[np.intp],
    held_out: Floats,
    columns: NDArray[np.uint8],
) -> Floats:
    n_blocks, n_classes = held_out.shape
    gains = np.zeros(len(columns))
    for candidate in range(len(columns)):
        codes = columns[candidate]
        n_levels = np.intp(codes.max()) + 1
        counts = np.zeros((n_blocks, n_levels, n_classes), np.int32)
        for row in range(len(codes)):
            counts[blocks[row], codes[row], classes[row]] += 1
        for block in range(n_blocks):
            for level in range(n_levels):
                size = 0
                for label in range(n_classes):
                    size += counts[block, level, label]
                for label in range(n_classes):
                    count, before = counts[block, level, label], held_out[block, label]
                    if count:
                        after = _leave_one_out_of_cell(count, size, before)
                        gains[candidate] += count * np.log(after / before)
    return gains
