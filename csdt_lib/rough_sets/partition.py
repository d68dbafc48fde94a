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
from csdt_lib.rough_sets.blocks import Blocks, split_blocks
from csdt_lib.tables.columns import Floats, Integers

# A block's log odds are expected to stay within about 1 / sqrt(this) of its parent's.
PRIOR_PRECISION = 2.0
# A gain must exceed this many standard errors. Held-out gains already charge for each new
# block, so this is far stricter on noise than the usual test at two standard errors.
CLEAR_GAIN = 2.0
_NEVER_CERTAIN = 1e-9


@dataclass(frozen=True)
class Partition:
    """The blocks of some columns, and what they predict."""

    classes: Integers
    blocks: Blocks
    counts: Integers  # by block and class
    held_out: Floats
    """By block and class: the probability that such a row gets for its class from the others."""

    @classmethod
    def whole(cls, classes: Integers) -> "Partition":
        """No columns: one block, which predicts the prior."""
        counts = np.bincount(classes)[None, :]
        return cls(classes, np.zeros(len(classes), np.intp), counts, counts / len(classes))

    def split(self, columns: NDArray[np.uint8]) -> "Partition":
        """The partition after these columns are added, in order."""
        return self._descend(columns)[0]

    def gains(self, columns: NDArray[np.uint8]) -> Floats:
        """What each column alone would add to the summed log likelihood."""
        cells, gains = self.blocks * self.counts.shape[1] + self.classes, np.zeros(len(columns))
        counts = np.zeros((int(columns.max(initial=0)) + 1, self.counts.size), np.int32)
        _add_gains(cells, self.held_out, columns, counts, gains)
        return gains

    def clear_gain(self, columns: NDArray[np.uint8]) -> float:
        """What the columns add to the summed log likelihood, or 0 if chance could explain it."""
        finer, origin = self._descend(columns)
        # Any split, even by a constant, lets a pure block grow surer. That is no merit of a column.
        surer = self.held_out
        for _ in columns:
            surer = _held_out(self.counts, surer)
        rival = max(self.held_out, surer, key=lambda each: (self.counts * np.log(each)).sum())
        per_row = np.log(finer.held_out / rival.take(origin, axis=0))
        per_cell = finer.counts * per_row
        gain = float(per_cell.sum())
        # The 1 allows for a rare row that a block of common rows has not yet met.
        error = np.sqrt((per_cell * per_row).sum() + 1)
        return gain if gain > CLEAR_GAIN * error else 0.0

    def _descend(self, columns: NDArray[np.uint8]) -> tuple["Partition", Blocks]:
        """The finer partition, and the block of this one that each of its blocks came from."""
        finer, origin = self, np.arange(len(self.counts))
        for column in columns:
            finer, parent = finer._split_by(column)
            origin = origin[parent]
        return finer, origin

    def _split_by(self, column: NDArray[np.uint8]) -> tuple["Partition", Blocks]:
        blocks, n_classes = split_blocks(self.blocks, column), self.counts.shape[1]
        parent = np.empty(blocks.max() + 1, np.intp)
        parent[blocks] = self.blocks
        counts = np.bincount(blocks * n_classes + self.classes, minlength=len(parent) * n_classes)
        counts = counts.reshape(len(parent), n_classes)
        held_out = _held_out(counts, self.held_out.take(parent, axis=0))
        return Partition(self.classes, blocks, counts, held_out), parent


def _leave_one_out(same_class: Any, size: Any, parent: Any) -> Any:
    """A class's share among a row's block-mates, drawn towards what the parent block said."""
    prior_rows = PRIOR_PRECISION / (parent * (1 - parent) + _NEVER_CERTAIN)
    return (same_class - 1 + prior_rows * parent) / (size - 1 + prior_rows)


def _held_out(counts: Integers, parent: Floats) -> Floats:
    sizes = np.einsum("bc->b", counts)[:, None]
    return np.asarray(_leave_one_out(np.maximum(counts, 1), sizes, parent))


_leave_one_out_compiled = inner(_leave_one_out)


@kernel
def _add_gains(
    cells: Blocks, held_out: Floats, columns: NDArray[np.uint8], counts: Integers, gains: Floats
) -> None:
    """A row's cell is its block and class. `counts`, by level and cell, starts and ends as 0."""
    n_blocks, n_classes = held_out.shape
    for candidate in range(len(columns)):
        for row in range(len(cells)):
            counts[columns[candidate, row], np.uintp(cells[row])] += 1
        for level in range(len(counts)):
            for block in range(n_blocks):
                first, size = block * n_classes, 0
                for label in range(n_classes):
                    size += counts[level, first + label]
                for label in range(n_classes if size else 0):
                    count = counts[level, first + label]
                    if count:
                        after = _leave_one_out_compiled(count, size, held_out[block, label])
                        gains[candidate] += count * np.log(after / held_out[block, label])
                        counts[level, first + label] = 0
