"""Rows that repeat other rows, and so could be learnt by heart and then tested on."""

import numpy as np
import pandas as pd

from csdt_lib.evaluation.plan import Plan
from csdt_lib.tables.columns import Integers
from csdt_lib.tables.mapped import take_rows

SAMPLE_ROWS = 2_000


def repeats_by_chance(table: pd.DataFrame, rows: int) -> bool:
    """Whether the columns allow so few different rows that chance would repeat some of `rows`."""
    return bool(np.log(_values(table)).sum() <= 2 * np.log(rows))


def originals(table: pd.DataFrame) -> Integers:
    """A number for each row, from 0, which its copies share. Chance repeats are no copies."""
    first = np.arange(len(table))
    if repeats_by_chance(table, len(table)):
        return first
    # The most varied column clears most rows, so that few need hashing whole.
    alike = np.flatnonzero(_is_repeated(table[_values(table).idxmax()]))
    hashes = pd.util.hash_pandas_object(take_rows(table, alike), index=False)
    _, earliest, kind = np.unique(hashes, return_index=True, return_inverse=True)
    first[alike] = alike[earliest[kind]]
    return np.asarray(np.cumsum(first == np.arange(len(table)))[first] - 1)


def repeated_across(plan: Plan, table: pd.DataFrame) -> int:
    """How many rows are held out while a copy of them is trained on."""
    original, repeated = originals(table), np.zeros(len(table), bool)
    if original.max() + 1 < len(table):
        for training, held_out, _ in plan:
            repeated[held_out] |= np.isin(original[held_out], original[training], kind="table")
    return int(repeated.sum())


def _is_repeated(column: pd.Series) -> pd.Series:
    """As `duplicated`, but by sorting, which is ten times quicker on millions of values."""
    hashes = pd.util.hash_pandas_object(column, index=False)
    in_order = np.sort(hashes)
    return hashes.isin(in_order[1:][in_order[1:] == in_order[:-1]])


def _values(table: pd.DataFrame) -> pd.Series:
    """How many each column has, in a sample."""
    sample = np.arange(0, len(table), len(table) // SAMPLE_ROWS + 1)
    return take_rows(table, sample).nunique(dropna=False)
