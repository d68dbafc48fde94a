"""Exact search for the nearest points."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
import pyarrow as pa
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy.spatial import KDTree

from csdt_lib.engine.compiling import inlined, kernel
from csdt_lib.engine.threads import Workers, blocks
from csdt_lib.imbalance.sampler import progress
from csdt_lib.tables.columns import Integers

Points = NDArray[np.float32]  # single precision compares twice as many at once

TILE = 64  # points that are measured at once
LEAST_QUERIES = 64  # in a task, to share the fetching of each tile
PAIRS_PER_TASK = 500_000
PAIRS_PER_BATCH = 1_000_000_000  # about half a second
LONG_WAIT_SECONDS = 5


class Found(NamedTuple):
    """For each query, nearest first. Where the points run out, the distance is infinite."""

    distances: Points  # squared
    positions: Integers


def search(among: Points, queries: Points, count: int, near_enough: Points | None = None) -> Found:
    """A query may settle for any `count` points within its squared distance `near_enough`."""
    shape = len(queries), count
    found = Found(np.full(shape, np.inf, np.float32), np.zeros(shape, np.intp))
    if len(among) > 4 ** among.shape[1]:  # among fewer, a tree rules out too little
        fill = _by_tree(among, queries, found)
    else:
        enough = np.zeros(len(queries), np.float32) if near_enough is None else near_enough
        fill = _by_scan(among, queries, enough, found)
    _with_progress(fill, len(queries), len(among))
    return found


def _with_progress(fill: Callable[[slice], None], n_queries: int, n_points: int) -> None:
    """A long search says so after its first batch."""
    each = LEAST_QUERIES + PAIRS_PER_TASK // n_points
    tasks = blocks(n_queries, each)
    batches = blocks(len(tasks), PAIRS_PER_BATCH // (each * n_points) + 1)
    with Workers(None) as workers:
        for number, batch in enumerate(batches):
            start = time.perf_counter()
            workers.map(fill, tasks[batch])
            left = (time.perf_counter() - start) * (len(batches) - number - 1)
            if number == 0 and left > LONG_WAIT_SECONDS:
                progress.info(
                    f"Finding the neighbours of {n_queries:,} rows among {n_points:,} will take "
                    f"about {left:,.0f} s"
                )
            if len(batches) > 1:
                progress.debug(f"Finding neighbours: {batch.stop / len(tasks):.0%}")


def _by_tree(among: Points, queries: Points, found: Found) -> Callable[[slice], None]:
    tree, ranks = KDTree(among), np.arange(found.positions.shape[1]) + 1

    def fill(rows: slice) -> None:
        distances, found.positions[rows] = tree.query(queries[rows], ranks)
        found.distances[rows] = distances**2

    return fill


def _by_scan(
    among: Points, queries: Points, enough: Points, found: Found
) -> Callable[[slice], None]:
    tiles, queries = _tiled(among), np.ascontiguousarray(queries)

    def fill(rows: slice) -> None:
        gaps, distances = np.empty(TILE, np.float32), found.distances[rows]
        _scan(tiles, queries[rows], enough[rows], gaps, distances, found.positions[rows])

    return fill


def _tiled(points: Points) -> Points:
    """By tile, axis and point. Arrow's memory starts on a cache line, which saves a third."""
    n_axes = points.shape[1]
    padded = np.concatenate([points, np.full((-len(points) % TILE, n_axes), np.inf, np.float32)])
    tiles = np.frombuffer(pa.allocate_buffer(padded.nbytes), np.float32).reshape(-1, n_axes, TILE)
    tiles[:] = padded.reshape(-1, TILE, n_axes).transpose(0, 2, 1)
    return tiles


@kernel
def _scan(
    tiles: Points,
    queries: Points,
    enough: Points,
    gaps: Points,
    distances: Points,
    positions: Integers,
) -> None:
    for tile in range(len(tiles)):
        for query in range(len(queries)):
            if distances[query, -1] <= enough[query]:
                continue
            nearer = _measure(tiles[tile], queries[query], distances[query, -1], gaps)
            while nearer:
                point, nearer = trailing_zeros(nearer), nearer & (nearer - 1)
                _insert(gaps[point], tile * TILE + point, distances[query], positions[query])


@inlined
def _insert(gap: float, position: int, distances: Points, positions: Integers) -> None:
    """Of equally near points, the earlier stays ahead."""
    rank = len(distances) - 1
    if gap < distances[rank]:
        while rank and gap < distances[rank - 1]:
            distances[rank], positions[rank] = distances[rank - 1], positions[rank - 1]
            rank -= 1
        distances[rank], positions[rank] = gap, position


@intrinsic  # type: ignore[untyped-decorator]
def _measure(_: Any, tile: Any, query: Any, limit: Any, gaps: Any) -> Any:
    """`gaps[:] = ((tile.T - query) ** 2).sum(axis=1)`, and a bit for each gap below `limit`.

    The sums stay in vector registers, where numba would store them after every axis.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), TILE)
        axes, asked, out = (
            context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 1, 3)
        )

        def repeated(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), TILE)(None))

        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, asked.nitems) as loop:
            axis = builder.gep(builder.bitcast(axes.data, vector.as_pointer()), [loop.index])
            own = repeated(builder.load(builder.gep(asked.data, [loop.index])))
            difference = builder.fsub(own, builder.load(axis, align=4))
            square = builder.fmul(difference, difference, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), square, flags=["contract"]), total)
        sums = builder.load(total)
        builder.store(sums, builder.bitcast(out.data, vector.as_pointer()), align=4)
        below = builder.fcmp_ordered("<", sums, repeated(arguments[2]))
        return builder.bitcast(below, ir.IntType(TILE))

    return numba.int64(tile, query, limit, gaps), emit
