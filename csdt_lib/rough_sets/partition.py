"""Blocks judged by how well they predict rows that are held out of them, one at a time.

Dependency rises with every column, noise included, as blocks shrink to single rows. A row left
out of its own block gains nothing from that. Leaving out is arithmetic on the blocks' class
counts, so every row serves as a held-out row at the price of one pass.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.compiling import allocating_kernel, inner
from csdt_lib.rough_sets.blocks import Blocks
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
        return np.asarray(_gains(self.blocks, self.classes, self.held_out, columns))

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
            blocks, counts, parent = _split(finer.blocks, self.classes, finer.held_out, column)
            finer = Partition(
                self.classes, blocks, counts, _held_out(counts, finer.held_out.take(parent, axis=0))
            )
            origin = origin[parent]
        return finer, origin


@inner
def _leave_one_out(same_class: int, size: int, parent: float) -> float:
    """A class's share among a row's block-mates, drawn towards what the parent block said."""
    prior_rows = PRIOR_PRECISION / (parent * (1 - parent) + _NEVER_CERTAIN)
    return (same_class - 1 + prior_rows * parent) / (size - 1 + prior_rows)


@allocating_kernel
def _held_out(counts: Integers, parent: Floats) -> Floats:
    held_out = np.empty(parent.shape)
    for block in range(len(counts)):
        size = 0
        for count in counts[block]:
            size += count
        for label, count in enumerate(counts[block]):
            held_out[block, label] = _leave_one_out(count or 1, size, parent[block, label])
    return held_out


@inner
def _top(codes: NDArray[np.uint8]) -> Any:
    top = np.uint8(0)
    for row in range(len(codes)):
        top = max(top, codes[row])
    return np.intp(top)


@allocating_kernel
def _split(
    blocks: Blocks, classes: Integers, held_out: Floats, codes: NDArray[np.uint8]
) -> tuple[Blocks, Integers, Blocks]:
    """Each row's finer block, and each of those blocks' class counts and parent."""
    n_blocks, n_classes = held_out.shape
    n_levels = _top(codes) + 1
    most = min(n_blocks * n_levels, len(codes))
    numbers = np.zeros((n_blocks, n_levels), np.intp)  # from 1, as 0 is a block not yet met
    finer, parent = np.empty(len(codes), np.intp), np.empty(most, np.intp)
    counts, made = np.zeros((most, n_classes), np.intp), 0
    for row in range(len(codes)):
        block, level = np.uintp(blocks[row]), codes[row]
        if not numbers[block, level]:
            parent[made] = block
            made += 1
            numbers[block, level] = made
        finer[row] = numbers[block, level] - 1
        counts[np.uintp(finer[row]), np.uintp(classes[row])] += 1
    return finer, counts[:made], parent[:made]


@allocating_kernel
def _gains(
    blocks: Blocks, classes: Integers, held_out: Floats, columns: NDArray[np.uint8]
) -> Floats:
    n_blocks, n_classes = held_out.shape
    gains, cells = np.zeros(len(columns)), np.empty(len(blocks), np.uintp)
    for row in range(len(blocks)):
        cells[row] = blocks[row] * n_classes + classes[row]
    for candidate in range(len(columns)):
        codes = columns[candidate]
        n_levels = _top(codes) + 1
        counts = np.zeros((n_levels, n_blocks * n_classes), np.int32)
        for row in range(len(codes)):
            counts[codes[row], cells[row]] += 1
        for level in range(n_levels):
            for block in range(n_blocks):
                first, size = block * n_classes, 0
                for label in range(n_classes):
                    size += counts[level, first + label]
                for label in range(n_classes):
                    count, before = counts[level, first + label], held_out[block, label]
                    if count:
                        after = _leave_one_out(count, size, before)
                        gains[candidate] += count * np.log(after / before)
    return gains
