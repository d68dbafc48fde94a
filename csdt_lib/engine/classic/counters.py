"""Two ways to tally a node's rows: by the engine's bins or, exactly, by value."""

from typing import Any, Protocol

import numpy as np

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.classic.nodes import Cases, Examples
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.features import NumberFeature
from csdt_lib.engine.histograms import Rows, Stats, add_rows
from csdt_lib.tables.columns import Flags, Floats, Integers

_ROWS_PER_CELL_TO_SUBTRACT = 2  # for each cell of one column's histogram
_RESIDUE = 1e-12  # of all the weight: what rounding may leave in a bin whose rows are subtracted
_LIGHTEST = 1e-9  # of all the weight: beside a lighter row, nothing is subtracted


class RowCounter(Protocol):
    """A `legacy` is what a counter hands down from a node to a child. The root is left None."""

    n_stats: int

    def bequeath(self, legacy: Any, divided: list[Cases], wanted: list[bool]) -> list[Any]: ...

    def tally(self, cases: Cases, legacy: Any) -> Tally: ...


class _Weighing:
    def __init__(self, stats: Floats) -> None:
        self._stats, self._scaled = stats, np.empty_like(stats)

    def _stats_of(self, cases: Cases) -> Floats:
        if cases.parts is None:
            return self._stats
        self._scaled[cases.rows] = self._stats.take(cases.rows, axis=0) * cases.parts[:, None]
        return self._scaled


class BinCounter(_Weighing):
    """A large node's legacy is its histogram. The largest child's is what its siblings leave."""

    def __init__(self, examples: Examples, stats: Floats) -> None:
        self.n_stats = stats.shape[1]
        # Where each row's mass is its weight, one sum serves for both.
        is_plain = np.array_equal(stats[:, 0], stats[:, 1])
        super().__init__(np.ascontiguousarray(stats[:, 1:]) if is_plain else stats)
        self._bins, self._offsets = examples.binned.bins, examples.binned.layout.offsets
        self._columns = np.arange(len(examples.columns), dtype=np.uint32)
        self._described = _keys_and_centres(examples)
        self._tally = Tally.with_room(len(self._columns), self._offsets[-1], self.n_stats)
        self._blank = np.zeros((self._offsets[-1], self._stats.shape[1]))  # each use leaves it so
        self._slots = np.empty(len(self._blank) + 1, np.uint32)
        self._many_rows = _ROWS_PER_CELL_TO_SUBTRACT * self._blank.size // len(self._columns)
        total, weights = float(examples.weights.sum()), examples.weights
        self._subtracts = weights.min(where=weights > 0, initial=total) >= _LIGHTEST * total
        self._residue = _RESIDUE * total

    def bequeath(self, legacy: Any, divided: list[Cases], wanted: list[bool]) -> list[Any]:
        sizes = [
            len(each.rows) * is_wanted for each, is_wanted in zip(divided, wanted, strict=True)
        ]
        legacies: list[Floats | None] = [None] * len(divided)
        if max(sizes) < self._many_rows or not self._subtracts:
            return legacies
        heir = None if legacy is None else sizes.index(max(sizes))
        for child, cases in enumerate(divided):
            if child == heir:
                legacies[child] = legacy
            elif sizes[child] >= self._many_rows:
                legacies[child] = own = self._counted(cases, np.zeros_like(self._blank))
                if heir is not None:
                    _take_away(legacy, own.copy(), self._residue)
            elif heir is not None:
                _take_away(legacy, self._counted(cases, self._blank), self._residue)
        return legacies

    def tally(self, cases: Cases, legacy: Any) -> Tally:
        histogram = self._counted(cases, self._blank) if legacy is None else legacy
        count = _find_occupied(histogram, self._offsets, self._slots, self._tally.starts)
        _compact(histogram, legacy is None, self._slots[:count], self._described, self._tally)
        return self._tally

    def _counted(self, cases: Cases, histogram: Floats) -> Floats:
        stats = Stats(self._stats_of(cases))
        add_rows(histogram, self._bins, self._offsets, self._columns, stats, cases.rows)
        return histogram


class ValueCounter(_Weighing):
    """SPRINT's way: each column is sorted once, and a node's legacy is its rows in those orders."""

    def __init__(self, examples: Examples, stats: Floats) -> None:
        self.n_stats = stats.shape[1]
        super().__init__(stats)
        self._values = np.array(examples.columns, np.float64)
        self._values.clip(-np.finfo(float).max, np.finfo(float).max, out=self._values)
        for column in np.flatnonzero(examples.binned.layout.is_text):
            self._values[column, self._values[column] == 0] = np.nan
        self._order = np.array([each.argsort() for each in self._values], np.uint32)
        self._is_here = np.zeros(len(stats), bool)
        room = self._values.size + len(self._values)
        self._tally = Tally.with_room(len(self._values), room, self.n_stats)

    def bequeath(self, legacy: Any, divided: list[Cases], wanted: list[bool]) -> list[Any]:
        order = self._order if legacy is None else legacy
        pairs = zip(divided, wanted, strict=True)
        return [
            self._narrowed(order, each.rows) if is_wanted else None for each, is_wanted in pairs
        ]

    def tally(self, cases: Cases, legacy: Any) -> Tally:
        _by_value(self._values, legacy, self._stats_of(cases), self._tally)
        return self._tally

    def _narrowed(self, order: Rows, rows: Rows) -> Rows:
        narrowed = np.empty((len(self._values), len(rows) + 1), np.uint32)
        _keep_in_order(order, rows, self._is_here, narrowed)
        return narrowed


def _keys_and_centres(examples: Examples) -> Floats:
    """Of every bin of every column. A level's bin is both."""
    offsets, shares = examples.binned.layout.offsets, examples.weights / examples.weights.sum()
    described = np.zeros((2, offsets[-1]))
    for column, feature in enumerate(examples.binned.features):
        own = slice(offsets[column], offsets[column + 1])
        keys, centres = described[0, own], described[1, own]
        if not isinstance(feature, NumberFeature):
            keys[:] = centres[:] = np.arange(feature.n_bins)
            continue
        values = np.asarray(examples.columns[column], np.float64).view()
        values.flags.writeable = False  # as pandas gives most, and each kind is compiled anew
        _average(examples.binned.bins, column, values, shares, keys, centres)
        keys[0], keys[1:-1], keys[-1] = np.nan, feature.edges, np.inf
    return described


@kernel
def _average(
    bins: Bins, column: int, values: Floats, shares: Floats, sizes: Floats, means: Floats
) -> None:
    largest = 1e308  # so that the sums stay finite
    for row in range(len(values)):
        value = min(max(values[row], -largest), largest) if values[row] == values[row] else 0.0
        sizes[bins[row, column]] += shares[row]
        means[bins[row, column]] += shares[row] * value
    for each in range(len(means)):
        means[each] = means[each] / sizes[each] if sizes[each] else 0.0


@kernel
def _take_away(histogram: Floats, part: Floats, residue: float) -> None:
    """`part` is left blank."""
    for slot in range(len(part)):
        if part[slot, 0] > 0:
            is_emptied = histogram[slot, 0] - part[slot, 0] <= residue
            for stat in range(part.shape[1]):
                histogram[slot, stat] = (
                    0.0 if is_emptied else histogram[slot, stat] - part[slot, stat]
                )
                part[slot, stat] = 0.0


@kernel
def _find_occupied(histogram: Floats, offsets: Rows, slots: Rows, starts: Integers) -> int:
    """Each column's missing bin counts too. `slots` has a spare cell, to save a branch."""
    count = 0
    for column in range(len(offsets) - 1):
        for slot in range(offsets[column], offsets[column + 1]):
            slots[np.uint64(count)] = slot
            count += (histogram[slot, 0] > 0) | (slot == offsets[column])
        starts[column + 1] = count
    return count


@kernel
def _compact(histogram: Floats, blanks: bool, slots: Rows, described: Floats, out: Tally) -> None:
    """A histogram that leaves out the mass gives its weight in that place too."""
    repeated = np.uint64(out.sums.shape[1] - histogram.shape[1])
    for entry in range(len(slots)):
        slot = slots[entry]
        out.keys[entry], out.centres[entry] = described[0, slot], described[1, slot]
        out.sums[entry, 0] = histogram[slot, 0]
        for stat in range(histogram.shape[1]):
            out.sums[entry, repeated + np.uint64(stat)] = histogram[slot, stat]
            histogram[slot, stat] = 0.0 if blanks else histogram[slot, stat]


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
