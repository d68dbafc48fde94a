"""A node's histogram without its empty bins, which is all that a chooser sees of its rows."""

from typing import NamedTuple

import numpy as np

from csdt_lib.tables.columns import Floats, Integers


class Tally(NamedTuple):
    """Column j has the entries from `starts[j]`: one for missing, then its values in order.

    Statistic 0 counts rows. An entry's key is its level's bin, or a number that parts it from
    the next entry.
    """

    starts: Integers
    keys: Floats
    centres: Floats  # the mean value in each entry
    sums: Floats

    @classmethod
    def with_room(cls, n_columns: int, n_entries: int, n_stats: int) -> "Tally":
        starts = np.zeros(n_columns + 1, np.int64)
        return cls(starts, np.zeros(n_entries), np.zeros(n_entries), np.empty((n_entries, n_stats)))

    def entries(self, column: int) -> slice:
        return slice(self.starts[column], self.starts[column + 1])
