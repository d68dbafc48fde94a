"""Blocks: the rows that some columns cannot tell apart. A table is one line of codes per column."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.tables.columns import Integers

Blocks = NDArray[np.intp]

_PLACES_PER_ROW = 8  # up to here, a table of every possible block is quicker than hashing


def split_blocks(blocks: Blocks, column: Integers) -> Blocks:
    """Number from 0 the blocks that result when one more column tells rows apart."""
    n_blocks, n_levels = int(blocks.max()) + 1, int(column.max()) + 1
    if n_blocks == len(blocks):  # each row is alone already
        return blocks
    places = blocks * n_levels + column
    if n_blocks * n_levels > _PLACES_PER_ROW * len(blocks):
        return pd.factorize(places)[0]
    numbers = np.zeros(n_blocks * n_levels, np.int32)
    numbers[places] = 1
    return np.subtract(numbers.cumsum(out=numbers).take(places), 1, dtype=np.intp)


def blocks_of(codes: Integers) -> Blocks:
    """Each row's block. Rows share a block when they are equal on every column."""
    blocks = np.zeros(codes.shape[1], np.intp)
    for column in codes:
        blocks = split_blocks(blocks, column)
    return blocks


def blocks_without_each(codes: Integers, blocks: Blocks | None = None) -> Iterator[Blocks]:
    """For each column in turn, the blocks of all the others. Halving shares most of the work."""
    blocks = np.zeros(codes.shape[1], np.intp) if blocks is None else blocks
    if len(codes) == 1:
        yield blocks
    elif len(codes) > 1:
        first, second = np.array_split(codes, 2)
        for half, other in ((first, second), (second, first)):
            finer = blocks
            for column in other:
                finer = split_blocks(finer, column)
            yield from blocks_without_each(half, finer)


def class_counts(blocks: Blocks, classes: Integers) -> NDArray[np.intp]:
    """The rows of each class (down) in each block (across)."""
    n_blocks, n_classes = blocks.max() + 1, classes.max() + 1
    counts = np.bincount(classes * n_blocks + blocks, minlength=n_classes * n_blocks)
    return counts.reshape(n_classes, n_blocks)
