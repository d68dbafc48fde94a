"""Best-first growth of one tree.

Rows stay in fixed shards, which threads share out when a node is large. Small nodes are split
inside one kernel call, which hands back to Python only for the next large one.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.frontier import (
    DONE,
    LARGE_NODE_ROWS,
    MAX_SHARDS,
    ROOT_ONLY,
    Data,
    Limits,
    Nodes,
    count_spans,
    divide_shard,
    grow_small_nodes,
)
from csdt_lib.engine.histograms import Rows, Stats
from csdt_lib.engine.routing import Routes
from csdt_lib.engine.splitting import Layout, Scratch, SplitRules
from csdt_lib.engine.threads import SERIAL, Workers
from csdt_lib.tables.columns import Floats

SHARD_ROWS = 1 << 15
_NO_DICE = np.empty((0, 0))


@dataclass(frozen=True)
class GrownTree:
    routes: Routes
    totals: Floats  # each node's summed statistics
    gains: Floats  # of each node's split, net of luck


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
        n_drawn: int = 0,  # a forest's: how many columns a node tries before the rest
    ) -> None:
        self._layout, self._workers, self._n_drawn = layout, workers, n_drawn
        shape = int(layout.offsets[-1]), n_stats
        # Subtracting pays where counting would touch more cells than a histogram has.
        kept_rows = min(math.prod(shape) // (n_drawn or len(layout.is_text)), LARGE_NODE_ROWS // 2)
        self._limits = Limits(max_depth, min_gain, kept_rows, rules.criterion.of_classes)
        self._rules = rules._replace(criterion=rules.criterion.address)
        self._scratch = Scratch.for_stats(n_stats)
        self._nodes = Nodes.with_room(max_leaves, n_stats)
        self._histograms = self._partial = np.empty((0, *shape))

    def grow(
        self,
        bins: Bins,
        stats: Stats | Floats,
        rows: Rows | None = None,
        columns: Rows | None = None,
        generator: np.random.Generator | None = None,  # draws a forest's columns
    ) -> GrownTree:
        """Grow on the given rows and columns, which may be reordered, or on all."""
        rows = np.arange(len(bins), dtype=np.uint32) if rows is None else rows
        columns = np.arange(bins.shape[1], dtype=np.uint32) if columns is None else columns
        stats = stats if isinstance(stats, Stats) else Stats(stats)
        nodes, offsets, spare = self._nodes, self._layout.offsets, np.empty_like(rows)
        dice = generator.random((len(nodes.left), self._n_drawn)) if generator else _NO_DICE
        data = Data(bins, offsets, stats, columns, rows, spare, dice)
        n_shards = max(1, min(MAX_SHARDS, len(rows) // (2 * SHARD_ROWS) * 2))  # even, for two cores
        self._make_room(len(rows), n_shards)
        nodes.plant_root(len(rows), n_shards)
        self._count(data, nodes.spans[0, :n_shards], len(rows))
        search = self._histograms, self._layout, self._rules, self._limits, self._scratch
        node = ROOT_ONLY
        while (node := grow_small_nodes(data, nodes, node, *search)) != DONE:
            self._divide(data, node, n_shards)
        return self._result()

    def _make_room(self, n_rows: int, n_shards: int) -> None:
        """A histogram for each open node that is large enough to keep one, and one to count in."""
        shape, max_leaves = self._histograms.shape[1:], len(self._nodes.left) // 2 + 1
        slots = min(max_leaves, n_rows // self._limits.kept_rows + 1) + 1
        if slots > len(self._histograms):
            self._histograms = np.empty((slots, *shape))
        if n_shards > max(1, len(self._partial)):
            self._partial = np.zeros((n_shards, *shape))

    def _divide(self, data: Data, node: int, n_shards: int) -> None:
        nodes = self._nodes
        self._workers.map(lambda shard: divide_shard(data, nodes, node, shard), range(n_shards))
        left = int(nodes.n_made[0])
        sizes = np.diff(nodes.spans[left : left + 2]).sum(axis=(1, 2))
        self._count(data, nodes.spans[left + int(sizes[1] < sizes[0]), :n_shards], sizes.min())

    def _count(self, data: Data, spans: NDArray[np.int64], n_rows: int) -> None:
        """Into the first free histogram."""
        n_shards, histogram = len(spans), self._histograms[self._nodes.n_slots[0]]
        if n_rows < LARGE_NODE_ROWS // 8 or n_shards == 1:
            count_spans(data, data.columns, spans, histogram)
            return
        self._workers.map(
            lambda k: count_spans(data, data.columns, spans[k : k + 1], self._partial[k]),
            range(n_shards),
        )
        self._partial[:n_shards].sum(axis=0, out=histogram)

    def _result(self) -> GrownTree:
        nodes, made = self._nodes, slice(self._nodes.n_made[0])
        routes = Routes(
            nodes.column[made].copy(), nodes.left[made].copy(), nodes.goes_left[made].copy()
        )
        return GrownTree(routes, nodes.totals[made].copy(), nodes.gains[made].copy())
