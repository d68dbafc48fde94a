"""A node's histogram without its empty bins: by the engine's bins or, exactly, by value."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.classic.nodes import Cases, Examples
from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.features import NumberFeature
from csdt_lib.engine.histograms import Rows, Stats, add_rows, clear
from csdt_lib.tables.columns import Flags, Floats, Integers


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


class Counter(Protocol):
    """`order` is what a counter hands down from a node to its children."""

    def narrow(self, order: Rows | None, rows: Rows) -> Rows | None: ...

    def tally(self, cases: Cases, order: Rows | None) -> Tally: ...


class _Weighing:
    def __init__(self, stats: Floats) -> None:
        self._stats, self._scaled = stats, np.empty_like(stats)

    def _stats_of(self, cases: Cases) -> Floats:
        if cases.parts is None:
            return self._stats
        self._scaled[cases.rows] = self._stats.take(cases.rows, axis=0) * cases.parts[:, None]
        return self._scaled


class BinCounter(_Weighing):
    def __init__(self, examples: Examples, stats: Floats) -> None:
        super().__init__(stats)
        self._bins, self._offsets = examples.binned.bins, examples.binned.layout.offsets
        self._columns = np.arange(len(examples.columns), dtype=np.uint32)
        described = [_keys_and_centres(examples, column) for column in self._columns.tolist()]
        self._described = np.concatenate(described, axis=1)
        self._tally = Tally.with_room(len(self._columns), self._offsets[-1], stats.shape[1])

    def narrow(self, order: Rows | None, rows: Rows) -> None:
        return None

    def tally(self, cases: Cases, order: Rows | None) -> Tally:
        stats, tally = Stats(self._stats_of(cases)), self._tally
        _by_bin(self._bins, self._offsets, self._columns, stats, cases.rows, self._described, tally)
        return tally


class ValueCounter(_Weighing):
    """SPRINT's way: each column is sorted once, and every node keeps its rows in those orders."""

    def __init__(self, examples: Examples, stats: Floats) -> None:
        super().__init__(stats)
        self._values = np.array(examples.columns, np.float64)
        self._values.clip(-np.finfo(float).max, np.finfo(float).max, out=self._values)
        for column in np.flatnonzero(examples.binned.layout.is_text):
            self._values[column, self._values[column] == 0] = np.nan
        self._order = np.array([each.argsort() for each in self._values], np.uint32)
        self._is_here = np.zeros(len(stats), bool)
        room = self._values.size + len(self._values)
        self._tally = Tally.with_room(len(self._values), room, stats.shape[1])

    def narrow(self, order: Rows | None, rows: Rows) -> Rows:
        narrowed = np.empty((len(self._values), len(rows) + 1), np.uint32)
        _keep_in_order(self._order if order is None else order, rows, self._is_here, narrowed)
        return narrowed

    def tally(self, cases: Cases, order: Rows | None) -> Tally:
        _by_value(self._values, order, self._stats_of(cases), self._tally)
        return self._tally


def _keys_and_centres(examples: Examples, column: int) -> Floats:
    feature = examples.binned.features[column]
    if not isinstance(feature, NumberFeature):
        return np.tile(np.arange(feature.n_bins, dtype=np.float64), (2, 1))
    bins, weights = examples.binned.bins[:, column].astype(np.intp), examples.weights
    sizes = np.bincount(bins, weights, feature.n_bins)
    values = np.nan_to_num(examples.columns[column].astype(np.float64, copy=False))
    centres = np.bincount(bins, values * (weights / sizes.take(bins)), feature.n_bins)
    return np.array([[np.nan, *feature.edges, np.inf], centres])


@kernel
def _by_bin(
    bins: Bins,
    offsets: Rows,
    columns: Rows,
    stats: Stats,
    rows: Rows,
    described: Floats,
    out: Tally,
) -> None:
    clear(out.sums)
    add_rows(out.sums, bins, offsets, columns, stats, rows)
    entry = 0
    for column in columns:
        for slot in range(np.int64(offsets[column]), np.int64(offsets[column + 1])):
            if out.sums[slot, 0] > 0 or slot == offsets[column]:
                out.keys[entry], out.centres[entry] = described[0, slot], described[1, slot]
                for stat in range(out.sums.shape[1]):
                    out.sums[entry, stat] = out.sums[slot, stat]
                entry += 1
        out.starts[column + 1] = entry


@kernel
def _keep_in_order(order: Rows, rows: Rows, is_here: Flags, out: Rows) -> None:
    """Each line of `out` ends in a spare cell, so that the loop needs no branch."""
    for row in rows:
        is_here[row] = True
    for column in range(len(order)):
        kept, count = out[column], 0
        for row in order[column]:
            kept[count] = row
            count += is_here[row]
            if count == len(rows):
                break
    for row in rows:
        is_here[row] = False


@kernel
def _by_value(values: Floats, order: Any, stats: Floats, out: Tally) -> None:
    for column in range(len(values)):
        entry = missing = out.starts[column]
        previous = np.nan
        for stat in range(stats.shape[1]):
            out.sums[missing, stat] = 0.0
        for row in order[column, :-1]:
            value = values[column, row]
            is_new = value == value and value != previous
            entry += is_new
            previous, at = value, entry if value == value else missing
            out.keys[at] = out.centres[at] = value
            for stat in range(stats.shape[1]):
                out.sums[at, stat] = stats[row, stat] + (0.0 if is_new else out.sums[at, stat])
        out.starts[column + 1] = entry + 1
