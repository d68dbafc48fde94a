"""One split at a time, for a search that keeps its own histograms."""

from typing import NamedTuple

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT, Bins
from csdt_lib.engine.histograms import Rows, Stats, add_rows
from csdt_lib.engine.splitting import Layout, Scratch, SplitRules, find_split
from csdt_lib.tables.columns import Floats


class Counted(NamedTuple):
    """A weight and one response, summed over some rows."""

    histogram: Floats
    total: Floats

    def without(self, part: "Counted") -> "Counted":
        return Counted(self.histogram - part.histogram, self.total - part.total)


class BestSplit(NamedTuple):
    column: int
    gain: float
    goes_left: Bins
    left_total: Floats


class Splitter:
    def __init__(self, bins: Bins, layout: Layout, rules: SplitRules) -> None:
        self._bins, self._layout, self._scratch = bins, layout, Scratch.for_stats(2)
        self._rules = rules._replace(criterion=rules.criterion.address)

    def count(self, stats: Floats, rows: Rows, columns: Rows) -> Counted:
        offsets, first = self._layout.offsets, int(columns[0])
        histogram = np.zeros((offsets[-1], 2))
        add_rows(histogram, self._bins, offsets, columns, Stats(stats), rows)
        return Counted(histogram, np.add.reduce(histogram[offsets[first] : offsets[first + 1]]))

    def best(self, counted: Counted, columns: Rows) -> BestSplit:
        """If the columns allow none, its gain is minus infinity."""
        left = np.empty(BIN_LIMIT, np.uint8), np.empty(2)
        found = find_split(*counted, columns, self._layout, self._rules, self._scratch, *left)
        return BestSplit(*found, *left)
