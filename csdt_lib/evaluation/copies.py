"""Rows that repeat other rows, and so could be learnt by heart and then tested on."""

import numpy as np
import pandas as pd

from csdt_lib.evaluation.plan import Plan
from csdt_lib.tables.columns import Integers

SAMPLE_ROWS = 2_000


def repeats_by_chance(table: pd.DataFrame, rows: int) -> bool:
    """Whether the columns allow so few different rows that chance would repeat some of `rows`."""
    return bool(np.log(_values(table)).sum() <= 2 * np.log(rows))


def originals(table: pd.DataFrame) -> Integers:
    """A number for each row, from 0, which its copies share. Chance repeats are no copies."""
    numbers = np.arange(len(table))
    if repeats_by_chance(table, len(table)):
        return numbers
    # The most varied column clears most rows, so that few need hashing.
    alike = np.flatnonzero(table[_values(table).idxmax()].duplicated(keep=False))
    hashes = pd.util.hash_pandas_object(table.take(alike), index=False)
    numbers[alike] = len(table) + pd.factorize(hashes)[0]
    return pd.factorize(numbers)[0]


def repeated_across(plan: Plan, table: pd.DataFrame) -> int:
    """How many rows are held out while a copy of them is trained on."""
    original, repeated = originals(table), np.zeros(len(table), bool)
    if original.max() + 1 < len(table):
        for training, held_out, _ in plan:
            repeated[held_out] |= np.isin(original[held_out], original[training], kind="table")
    return int(repeated.sum())


def _values(table: pd.DataFrame) -> pd.Series:
    """How many each column has, in a sample."""
    return table.iloc[:: len(table) // SAMPLE_ROWS + 1].nunique(dropna=False)
