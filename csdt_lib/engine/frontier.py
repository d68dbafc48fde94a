"""The nodes of a growing tree, and the kernels that divide, count and plan them.

A large node keeps its histogram: its smaller child is counted, and the larger takes what is left.
Below that size both children are counted, on the columns that they try, and keep nothing.
All counting goes into the first free histogram, `n_slots`, which a node may then keep.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, Bins
from csdt_lib.engine.compiling import inlined, inner, kernel
from csdt_lib.engine.histograms import Rows, Stats, add_rows, add_up, clear, is_pure, subtract
from csdt_lib.engine.routing import LEAF, partition
from csdt_lib.engine.splitting import Layout, Scratch, SplitRules, find_split
from csdt_lib.tables.columns import Floats

MAX_SHARDS = 16
LARGE_NODE_ROWS = 1 << 16
DONE = -1
ROOT_ONLY = -2  # in place of the node last divided
_UNCOUNTED = -1


class Limits(NamedTuple):
    max_depth: int
    min_gain: float
    kept_rows: int  # from which a node keeps its histogram
    stops_when_pure: bool


class Data(NamedTuple):
    bins: Bins
    offsets: Rows
    stats: Stats
    columns: Rows
    rows: Rows
    spare: Rows
    dice: Floats  # a forest's: for each node, a throw for each column that it draws


class Nodes(NamedTuple):
    n_made: NDArray[np.int64]  # one number, in an array so that kernels can change it
    n_slots: NDArray[np.int64]  # likewise: the histograms that are kept
    column: NDArray[np.int32]  # of the best split, made or not; in the end, LEAF if not
    left: NDArray[np.int32]  # 0 until the split is made
    goes_left: Bins
    gains: Floats
    totals: Floats
    left_totals: Floats
    depth: NDArray[np.int64]
    spans: NDArray[np.int64]  # node, shard: the start and stop of its rows
    slot: NDArray[np.int64]  # which histogram is the node's

    @classmethod
    def with_room(cls, max_leaves: int, n_stats: int) -> "Nodes":
        size = 2 * max_leaves - 1
        return cls(
            n_made=np.zeros(1, np.int64),
            n_slots=np.zeros(1, np.int64),
            column=np.empty(size, np.int32),
            left=np.empty(size, np.int32),
            goes_left=np.zeros((size, BIN_LIMIT), np.uint8),
            gains=np.empty(size),
            totals=np.empty((size, n_stats)),
            left_totals=np.empty((size, n_stats)),
            depth=np.zeros(size, np.int64),
            spans=np.zeros((size, MAX_SHARDS, 2), np.int64),
            slot=np.zeros(size, np.int64),
        )

    def plant_root(self, n_rows: int, n_shards: int) -> None:
        self.n_made[0], self.n_slots[0] = 1, 0
        self.spans[0] = 0
        for shard in range(n_shards):
            self.spans[0, shard] = n_rows * shard // n_shards, n_rows * (shard + 1) // n_shards
        self.spans[1:, n_shards:] = 0


@kernel
def divide_shard(data: Data, nodes: Nodes, node: int, shard: int) -> None:
    """Share one shard of the node's rows between the next two free nodes."""
    start, stop, left = nodes.spans[node, shard, 0], nodes.spans[node, shard, 1], nodes.n_made[0]
    values = data.bins[:, nodes.column[node]]
    moved = partition(data.rows[start:stop], data.spare[start:stop], values, nodes.goes_left[node])
    nodes.spans[left, shard, 0], nodes.spans[left, shard, 1] = start, start + moved
    nodes.spans[left + 1, shard, 0], nodes.spans[left + 1, shard, 1] = start + moved, stop


@kernel
def count_spans(data: Data, columns: Rows, spans: NDArray[np.int64], histogram: Floats) -> None:
    for column in columns:
        clear(histogram[data.offsets[column] : data.offsets[column + 1]])
    for shard in range(len(spans)):
        rows = data.rows[spans[shard, 0] : spans[shard, 1]]
        add_rows(histogram, data.bins, data.offsets, columns, data.stats, rows)


@kernel
def grow_small_nodes(
    data: Data,
    nodes: Nodes,
    node: int,
    histograms: Floats,
    layout: Layout,
    rules: SplitRules,
    limits: Limits,
    scratch: Scratch,
) -> int:
    """Go on from `node`, just divided, up to the next large node or the end."""
    while True:
        first_new = 0 if node == ROOT_ONLY else _adopt_children(nodes, node)
        has_room = nodes.n_made[0] < len(nodes.left)
        if node == ROOT_ONLY:
            nodes.n_slots[0], first = 1, data.columns[0]
            add_up(histograms[0, data.offsets[first] : data.offsets[first + 1]], nodes.totals[0])
        elif has_room:
            _hand_down(nodes, node, histograms, data.offsets, data.columns, limits.kept_rows)
        for new in range(first_new, nodes.n_made[0]):
            nodes.left[new], nodes.gains[new] = 0, -math.inf
            if has_room and not _is_final(nodes.totals[new], nodes.depth[new], rules, limits):
                _plan_split(data, nodes, new, histograms, layout, rules, scratch)
        node = _best_open_node(nodes, limits.min_gain)
        if node != DONE and nodes.n_made[0] + 2 == len(nodes.left):
            continue  # nobody needs the rows of the last two leaves
        for leaf in range(nodes.n_made[0] if node == DONE else 0):
            if nodes.left[leaf] == 0:
                nodes.column[leaf] = LEAF
        if node == DONE or _size(nodes.spans[node]) >= LARGE_NODE_ROWS:
            return node
        for shard in range(MAX_SHARDS):
            divide_shard(data, nodes, node, shard)
        smaller, larger = _by_size(nodes.spans, nodes.n_made[0])
        if _size(nodes.spans[larger]) >= limits.kept_rows:
            count_spans(data, data.columns, nodes.spans[smaller], histograms[nodes.n_slots[0]])


@inlined
def _plan_split(
    data: Data,
    nodes: Nodes,
    node: int,
    histograms: Floats,
    layout: Layout,
    rules: SplitRules,
    scratch: Scratch,
) -> None:
    n_drawn = data.dice.shape[1]
    for attempt in range(2 if n_drawn else 1):
        columns = data.columns
        if attempt:  # the drawn columns cannot split it
            columns = columns[n_drawn:]
        elif n_drawn:
            _draw_to_the_front(columns, data.dice[node])
            columns = columns[:n_drawn]
        histogram = histograms[nodes.slot[node]]
        if nodes.slot[node] == _UNCOUNTED:
            histogram = histograms[nodes.n_slots[0]]
            count_spans(data, columns, nodes.spans[node], histogram)
        goes_left, left_total = nodes.goes_left[node], nodes.left_totals[node]
        nodes.column[node], nodes.gains[node] = find_split(
            histogram, nodes.totals[node], columns, layout, rules, scratch, goes_left, left_total
        )
        if nodes.gains[node] > -math.inf:
            break


@inner
def _draw_to_the_front(columns: Rows, dice: Floats) -> None:
    for k in range(len(dice)):
        other = k + int(dice[k] * (len(columns) - k))
        columns[k], columns[other] = columns[other], columns[k]


@inner
def _is_final(total: Floats, depth: int, rules: SplitRules, limits: Limits) -> bool:
    is_light = total[0] <= 0 or total[0] < 2 * rules.min_weight
    return is_light or depth >= limits.max_depth or (limits.stops_when_pure and is_pure(total))


@inner
def _adopt_children(nodes: Nodes, parent: int) -> int:
    left = nodes.n_made[0]
    nodes.left[parent], nodes.n_made[0] = left, left + 2
    nodes.depth[left] = nodes.depth[left + 1] = nodes.depth[parent] + 1
    for stat in range(nodes.totals.shape[1]):
        nodes.totals[left, stat] = nodes.left_totals[parent, stat]
        nodes.totals[left + 1, stat] = nodes.totals[parent, stat] - nodes.totals[left, stat]
    return int(left)


@inner
def _hand_down(
    nodes: Nodes, parent: int, histograms: Floats, offsets: Rows, columns: Rows, kept_rows: int
) -> None:
    """If the larger child keeps a histogram, the smaller was counted into the first free one."""
    smaller, larger = _by_size(nodes.spans, nodes.n_made[0] - 2)
    nodes.slot[smaller] = nodes.slot[larger] = _UNCOUNTED
    if _size(nodes.spans[larger]) < kept_rows:
        return
    nodes.slot[smaller], nodes.slot[larger] = nodes.n_slots[0], nodes.slot[parent]
    nodes.n_slots[0] += _size(nodes.spans[smaller]) >= kept_rows
    whole, part = histograms[nodes.slot[larger]], histograms[nodes.slot[smaller]]
    for column in columns:
        start, stop = offsets[column], offsets[column + 1]
        subtract(whole[start:stop], part[start:stop])


@inner
def _best_open_node(nodes: Nodes, min_gain: float) -> int:
    best, best_gain = DONE, min_gain
    if nodes.n_made[0] < len(nodes.left):
        for node in range(nodes.n_made[0]):
            if nodes.gains[node] > best_gain and nodes.left[node] == 0:
                best, best_gain = node, nodes.gains[node]
    return best


@inner
def _by_size(spans: NDArray[np.int64], left: int) -> tuple[int, int]:
    right_is_smaller = _size(spans[left + 1]) < _size(spans[left])
    return left + right_is_smaller, left + 1 - right_is_smaller


@inner
def _size(spans: NDArray[np.int64]) -> int:
    size = 0
    for shard in range(len(spans)):
        size += spans[shard, 1] - spans[shard, 0]
    return size
