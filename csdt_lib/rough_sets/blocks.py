"""Pawlak's rough sets on a decision table, given as one row of codes per column."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.tables.columns import Flags


def split_blocks(blocks: NDArray[np.intp], column: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Number from 0 the blocks that result when one more column tells rows apart."""
    return pd.factorize(blocks * (int(column.max()) + 1) + column)[0]


def blocks_of(codes: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Each row's block. Rows share a block when they are equal on every column."""
    blocks = np.zeros(codes.shape[1], np.intp)
    for column in codes:
        blocks = split_blocks(blocks, column)
    return blocks


def class_counts(blocks: NDArray[np.intp], classes: NDArray[np.intp]) -> NDArray[np.intp]:
    """The rows of each class (across) in each block (down)."""
    n_blocks, n_classes = blocks.max() + 1, classes.max() + 1
    counts = np.bincount(blocks * n_classes + classes, minlength=n_blocks * n_classes)
    return counts.reshape(n_blocks, n_classes)


def positive_region(codes: NDArray[np.uint8], classes: NDArray[np.intp]) -> Flags:
    """Which rows lie in a block of a single class."""
    blocks = blocks_of(codes)
    single_class = np.count_nonzero(class_counts(blocks, classes), axis=1) == 1
    return np.asarray(single_class[blocks])


def dependency(codes: NDArray[np.uint8], classes: NDArray[np.intp]) -> float:
    """The share of rows whose class the columns settle."""
    return float(positive_region(codes, classes).mean())
