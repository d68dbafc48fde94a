"""Rows drawn class by class. `codes` holds each row's class, numbered from 0."""

import numpy as np
import pandas as pd

from csdt_lib.tables.columns import Integers


def undersample(codes: Integers, sizes: Integers, generator: np.random.Generator) -> Integers:
    """So many rows of each class, in the table's order."""
    drawn = [
        generator.choice(np.flatnonzero(codes == code), size, replace=False, shuffle=False)
        for code, size in enumerate(sizes)
    ]
    return np.sort(np.concatenate(drawn))


def group_numbers(column: pd.Series) -> Integers:
    """From 0. A row with no group is a group by itself."""
    numbers, known = pd.factorize(column)
    alone = numbers < 0
    numbers[alone] = len(known) + np.arange(alone.sum())
    return numbers


def inner_folds(
    codes: Integers, groups: Integers | None, count: int, generator: np.random.Generator
) -> Integers:
    """A fold for each row, with classes spread evenly and groups kept whole."""
    member: Integers | slice = slice(None)
    if groups is not None:
        _, first, member = np.unique(groups, return_index=True, return_inverse=True)
        codes = codes[first]
    order = generator.permutation(len(codes))
    folds = np.empty(len(codes), np.uint8)
    folds[order[np.argsort(codes[order], kind="stable")]] = np.arange(len(codes)) % count
    return folds[member]
