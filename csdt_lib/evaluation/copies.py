"""Rows that repeat other rows, and so could be learnt by heart and then tested on."""

import numpy as np
import pandas as pd

from csdt_lib.tables.columns import Integers

SAMPLE_ROWS = 2_000


def distinct_rows(table: pd.DataFrame) -> Integers:
    """A number for each row, from 0, which rows equal in every column share."""
    return pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]


def repeats_are_copies(table: pd.DataFrame) -> bool:
    """Whether the columns allow so many different rows that chance would seldom repeat one."""
    values = table.iloc[:: len(table) // SAMPLE_ROWS + 1].nunique(dropna=False)
    return bool(np.log(values).sum() > 2 * np.log(len(table)))
