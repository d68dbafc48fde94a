"""Best-first growth of one tree.

Rows stay in fixed shards, which threads share out when a node is large. Small nodes are split
inside one kernel call, which hands back to Python only for the next large one.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, Bins
from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.engine.criteria import is_pure
from csdt_lib.engine.histograms import Rows, Stats, add_rows, clear, subtract
from csdt_lib.engine.routing import LEAF, Routes, partition
from csdt_lib.engine.splitting import Layout, Scratch, SplitRules, find_split
from csdt_lib.engine.threads import SERIAL, Workers
from csdt_lib.tables.columns import Floats

SHARD_ROWS = 1 << 15
MAX_SHARDS = 16
LARGE_NODE_ROWS = 1 << 16
_DONE = -1


@dataclass(frozen=True)
class GrownTree:
    routes: Routes
    totals: Floats  # each node's summed statistics
    gains: Floats  # of each node's split, net of luck


class Draws(NamedTuple):
    """A forest's choice of columns: a node tries the first `n_drawn` in its line, then the rest."""

    order: Rows = np.empty((0, 0), np.uint32)
    n_drawn: int = 0


class _Limits(NamedTuple):
    max_depth: int
    min_gain: float


class _Data(NamedTuple):
    bins: Bins
    stats: Stats
    columns: Rows
    rows: Rows
    spare: Rows
    draws: Draws


class _Nodes(NamedTuple):
    n_made: NDArray[np.int64]  # one number, in an array so that kernels can change it
    column: NDArray[np.int32]  # of the best split, whether or not it has been made
    left: NDArray[np.int32]  # 0 until the split is made
    goes_left: Bins
    gains: Floats
    totals: Floats
    left_totals: Floats
    depth: NDArray[np.int64]
    spans: NDArray[np.int64]  # node, shard: the start and stop of its rows
    slot: NDArray[np.int64]  # which histogram is the node's
    histograms: Floats


class Grower:
    """Grows trees of at most `max_leaves` leaves, reusing its memory from tree to tree."""

    def __init__(
        self,
        layout: Layout,
        rules: SplitRules,
        n_stats: int,
        max_leaves: int,
        workers: Workers = SERIAL,
        max_depth: int = 64,
        min_gain: float = -math.inf,  # growth goes on through splits that gain nothing, as in XOR
    ) -> None:
        self._search = (layout, rules, _Limits(max_depth, min_gain), Scratch.for_stats(n_stats))
        self._offsets = layout.offsets
        self._workers = workers
        size = 2 * max_leaves - 1
        self._nodes = _Nodes(
            n_made=np.zeros(1, np.int64),
            column=np.empty(size, np.int32),
            left=np.empty(size, np.int32),
            goes_left=np.zeros((size, BIN_LIMIT), np.uint8),
            gains=np.empty(size),
            totals=np.empty((size, n_stats)),
            left_totals=np.empty((size, n_stats)),
            depth=np.zeros(size, np.int64),
            spans=np.zeros((size, MAX_SHARDS, 2), np.int64),
            slot=np.zeros(size, np.int64),
            histograms=np.empty((max_leaves, layout.offsets[-1], n_stats)),
        )
        self._partial = np.empty((MAX_SHARDS, layout.offsets[-1], n_stats))

    def grow(
        self,
        bins: Bins,
        stats: Stats | Floats,
        rows: Rows | None = None,
        columns: Rows | None = None,
        draws: Draws | None = None,
    ) -> GrownTree:
        """Grow on the given rows (which are reordered) and columns, or on all."""
        rows = np.arange(len(bins), dtype=np.uint32) if rows is None else rows
        columns = np.arange(bins.shape[1], dtype=np.uint32) if columns is None else columns
        stats = stats if isinstance(stats, Stats) else Stats(stats)
        data, nodes = (
            _Data(bins, stats, columns, rows, np.empty_like(rows), draws or Draws()),
            self._nodes,
        )
        n_shards = max(1, min(MAX_SHARDS, len(rows) // SHARD_ROWS))
        _plant_root(nodes, len(rows), n_shards)
        self._count(data, nodes.spans[0, :n_shards], len(rows), nodes.histograms[0])
        first_column = slice(*self._offsets[columns[0] : columns[0] + 2])
        np.add.reduce(nodes.histograms[0, first_column], out=nodes.totals[0])
        node = _DONE
        while (node := _grow_small_nodes(data, nodes, node, *self._search)) != _DONE:
            self._divide(data, node, n_shards)
        return self._result()

    def draw_columns(self, count: int, generator: np.random.Generator) -> Draws:
        columns = np.arange(len(self._offsets) - 1, dtype=np.uint32)
        return Draws(
            generator.permuted(np.tile(columns, (len(self._nodes.left), 1)), axis=1), count
        )

    def _divide(self, data: _Data, node: int, n_shards: int) -> None:
        nodes = self._nodes
        self._workers.map(lambda shard: _divide_shard(data, nodes, node, shard), range(n_shards))
        left = int(nodes.n_made[0])
        sizes = np.diff(nodes.spans[left : left + 2]).sum(axis=(1, 2))
        spans = nodes.spans[left + int(sizes[1] < sizes[0]), :n_shards]
        self._count(data, spans, sizes.min(), nodes.histograms[(left + 1) // 2])

    def _count(self, data: _Data, spans: NDArray[np.int64], n_rows: int, histogram: Floats) -> None:
        n_shards = len(spans)
        if n_rows < LARGE_NODE_ROWS // 8 or n_shards == 1:
            _count_spans(data, self._offsets, spans, histogram)
            return
        self._workers.map(
            lambda k: _count_spans(data, self._offsets, spans[k : k + 1], self._partial[k]),
            range(n_shards),
        )
        self._partial[:n_shards].sum(axis=0, out=histogram)

    def _result(self) -> GrownTree:
        nodes, made = self._nodes, slice(self._nodes.n_made[0])
        left = nodes.left[made].copy()
        column = np.where(left > 0, nodes.column[made], np.int32(LEAF))
        routes = Routes(column, left, nodes.goes_left[made].copy())
        return GrownTree(routes, nodes.totals[made].copy(), nodes.gains[made].copy())


def _plant_root(nodes: _Nodes, n_rows: int, n_shards: int) -> None:
    nodes.n_made[0] = 1
    nodes.spans[:, n_shards:] = 0
    for shard in range(n_shards):
        nodes.spans[0, shard] = n_rows * shard // n_shards, n_rows * (shard + 1) // n_shards


@kernel
def _divide_shard(data: _Data, nodes: _Nodes, node: int, shard: int) -> None:
    """Share one shard of the node's rows between the next two free nodes."""
    start, stop, left = nodes.spans[node, shard, 0], nodes.spans[node, shard, 1], nodes.n_made[0]
    column, goes_left = np.uint32(nodes.column[node]), nodes.goes_left[node]
    moved = partition(data.rows[start:stop], data.spare[start:stop], data.bins, column, goes_left)
    nodes.spans[left, shard, 0], nodes.spans[left, shard, 1] = start, start + moved
    nodes.spans[left + 1, shard, 0], nodes.spans[left + 1, shard, 1] = start + moved, stop


@kernel
def _count_spans(data: _Data, offsets: Rows, spans: NDArray[np.int64], histogram: Floats) -> None:
    clear(histogram)
    for shard in range(len(spans)):
        rows = data.rows[spans[shard, 0] : spans[shard, 1]]
        add_rows(histogram, data.bins, offsets, data.columns, data.stats, rows)


@kernel
def _grow_small_nodes(
    data: _Data,
    nodes: _Nodes,
    node: int,
    layout: Layout,
    rules: SplitRules,
    limits: _Limits,
    scratch: Scratch,
) -> int:
    """Go on from `node`, just divided (or from the root), up to the next large node or the end."""
    while True:
        first_new = 0 if node == _DONE else _adopt_children(nodes, node)
        for new in range(first_new, nodes.n_made[0]):
            nodes.left[new], nodes.gains[new] = 0, -math.inf
            if nodes.depth[new] < limits.max_depth and nodes.n_made[0] < len(nodes.left):
                order, count = data.draws
                _plan_split(
                    order[new, :count] if count else data.columns,
                    nodes,
                    new,
                    layout,
                    rules,
                    scratch,
                )
                if count and nodes.gains[new] == -math.inf:
                    _plan_split(order[new, count:], nodes, new, layout, rules, scratch)
        node = _best_open_node(nodes, limits.min_gain)
        if node != _DONE and nodes.n_made[0] + 2 == len(nodes.left):
            continue  # nobody needs the rows of the last two leaves
        if node == _DONE or _size(nodes, node) >= LARGE_NODE_ROWS:
            return node
        for shard in range(MAX_SHARDS):
            _divide_shard(data, nodes, node, shard)
        left = nodes.n_made[0]
        spans = nodes.spans[_smaller(nodes, left)]
        _count_spans(data, layout.offsets, spans, nodes.histograms[(left + 1) // 2])


@inner
def _plan_split(
    columns: Rows, nodes: _Nodes, node: int, layout: Layout, rules: SplitRules, scratch: Scratch
) -> None:
    histogram, total = nodes.histograms[nodes.slot[node]], nodes.totals[node]
    if total[0] > 0 and total[0] >= 2 * rules.min_weight and not is_pure(rules.criterion, total):
        nodes.column[node], nodes.gains[node] = find_split(
            histogram, total, columns, layout, rules, scratch, nodes.goes_left[node]
        )
        for stat in range(len(total)):
            nodes.left_totals[node, stat] = scratch.chosen_left[stat]


@inner
def _adopt_children(nodes: _Nodes, parent: int) -> int:
    """The smaller child was counted; the larger takes what is left of the parent's histogram."""
    left = nodes.n_made[0]
    nodes.left[parent], nodes.n_made[0] = left, left + 2
    smaller = _smaller(nodes, left)
    nodes.slot[smaller], nodes.slot[2 * left + 1 - smaller] = (left + 1) // 2, nodes.slot[parent]
    subtract(nodes.histograms[nodes.slot[parent]], nodes.histograms[nodes.slot[smaller]])
    nodes.depth[left] = nodes.depth[left + 1] = nodes.depth[parent] + 1
    for stat in range(nodes.totals.shape[1]):
        nodes.totals[left, stat] = nodes.left_totals[parent, stat]
        nodes.totals[left + 1, stat] = nodes.totals[parent, stat] - nodes.totals[left, stat]
    return int(left)


@inner
def _best_open_node(nodes: _Nodes, min_gain: float) -> int:
    best, best_gain = _DONE, min_gain
    if nodes.n_made[0] < len(nodes.left):
        for node in range(nodes.n_made[0]):
            if nodes.left[node] == 0 and nodes.gains[node] > best_gain:
                best, best_gain = node, nodes.gains[node]
    return best


@inner
def _smaller(nodes: _Nodes, left: int) -> int:
    return left + (_size(nodes, left + 1) < _size(nodes, left))


@inner
def _size(nodes: _Nodes, node: int) -> int:
    size = 0
    for shard in range(MAX_SHARDS):
        size += nodes.spans[node, shard, 1] - nodes.spans[node, shard, 0]
    return size
