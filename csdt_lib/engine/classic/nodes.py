"""A textbook tree while it is grown and pruned, and how rows go down it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.features import Binned
from csdt_lib.engine.histograms import Rows
from csdt_lib.tables.columns import Flags, Floats, Integers

SHARED = -1  # in place of a branch: the row takes every branch, in parts
# A smaller part takes the heaviest branch whole, or missing cells would multiply the rows for ever.
_LEAST_PART = 1e-3
_WHOLE = np.empty(0)


class Cases(NamedTuple):
    """The rows at a node. Without `parts`, each is there whole."""

    rows: Rows
    parts: Floats | None = None

    def weigh(self, weights: Floats) -> Floats:
        taken = weights.take(self.rows)
        return taken if self.parts is None else taken * self.parts


@dataclass(frozen=True)
class Test:
    """On a number, branch k takes the values up to `cuts[k]`. On text, each bin has its branch."""

    column: int
    n_branches: int
    missing: int
    cuts: tuple[float, ...] = ()
    branch_of_bin: Integers | None = None

    def branches(self, values: NDArray[Any]) -> Integers:
        if self.branch_of_bin is not None:
            return self.branch_of_bin.take(values)
        branches = np.empty(len(values), np.int16)
        _branch_by_cuts(values, np.array(self.cuts, np.float64), self.missing, branches)
        return branches


@dataclass(eq=False)
class Node:
    counts: Floats  # the rows of each class
    mass: Floats  # the same, with each row weighted by what a mistake on it costs
    test: Test | None = None
    children: list["Node"] = field(default_factory=list)
    inherits: bool = False  # it answers as its parent would, and is never split

    @property
    def size(self) -> float:
        return float(sum(self.counts.tolist()))

    @property
    def n_leaves(self) -> int:
        """Those that training rows reached."""
        return sum(not node.children and node.size > 0 for node in self.walk())

    def walk(self) -> Iterator["Node"]:
        """Parents before their children."""
        nodes = [self]
        for node in nodes:
            yield node
            nodes += node.children

    def speaker(self, above: "Node") -> "Node":
        """The node whose rows give this one's answer."""
        return above if self.inherits or not self.counts.any() else self

    def make_leaf(self) -> None:
        self.test, self.children = None, []


@dataclass(frozen=True)
class Examples:
    """All training rows. Trees count them by bin, but route them by value."""

    binned: Binned
    columns: list[NDArray[Any]]  # numbers as they are, text as bins
    codes: NDArray[np.uint8]
    n_classes: int
    weights: Floats
    mass: Floats
    is_ordered: Flags  # text whose bins are in the order of its levels

    @property
    def is_nominal(self) -> Flags:
        """The columns whose values a test may group in any way."""
        return np.asarray(self.binned.layout.is_text & ~self.is_ordered)

    @property
    def everyone(self) -> Cases:
        return Cases(np.arange(len(self.codes), dtype=np.uint32))

    def values(self, column: int, rows: Rows) -> NDArray[Any]:
        values = self.columns[column].take(rows)
        return (
            values if self.binned.layout.is_text[column] else values.astype(np.float64, copy=False)
        )

    def node(self, cases: Cases) -> Node:
        node = Node(np.zeros(self.n_classes), np.zeros(self.n_classes))
        rows, parts = cases.rows, _WHOLE if cases.parts is None else cases.parts
        _add_by_class(self.codes, self.weights, self.mass, rows, parts, node.counts, node.mass)
        return node

    def divide(self, test: Test, cases: Cases, sizes: list[float] | None = None) -> list[Cases]:
        return self.divide_by(test, self.values(test.column, cases.rows), cases, sizes)

    def divide_by(
        self, test: Test, values: NDArray[Any], cases: Cases, sizes: list[float] | None = None
    ) -> list[Cases]:
        """Rows of unknown branch are shared out by `sizes`, or else as the known ones go."""
        branches = test.branches(values)
        if test.missing == SHARED and (unknown := branches == SHARED).any():
            if sizes is None:
                known = np.bincount(branches + 1, cases.weigh(self.weights), test.n_branches + 1)
                sizes = known[1:].tolist()
            return _shared_out(cases, branches, unknown, np.array(sizes))
        rows = _by_branch(cases.rows, branches, test.n_branches)
        if cases.parts is None:
            return list(map(Cases, rows))
        return list(map(Cases, rows, _by_branch(cases.parts, branches, test.n_branches)))

    def descend(self, node: Node, cases: Cases) -> Iterator[tuple[Node, Cases]]:
        """Each child with its share of rows that the tree was not grown on."""
        sizes = [child.size for child in node.children]
        divided = self.divide(node.test, cases, sizes) if node.test else []
        return zip(node.children, divided, strict=True)


def _by_branch(items: NDArray[Any], branches: Integers, count: int) -> list[NDArray[Any]]:
    ends, in_order = np.zeros(count + 1, np.intp), np.empty_like(items)
    _sort_by_branch(items, branches, ends, in_order)
    return [in_order[start:stop] for start, stop in pairwise([0, *ends.tolist()[:-1]])]


def _shared_out(cases: Cases, branches: Integers, unknown: Any, sizes: Floats) -> list[Cases]:
    parts = np.ones(len(branches)) if cases.parts is None else cases.parts
    shares = sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
    is_tiny = unknown & (parts < _LEAST_PART)
    branches[is_tiny] = shares.argmax()
    unknown = unknown & ~is_tiny
    divided = []
    for branch, share in enumerate(shares):
        taken = (branches == branch) | (unknown & (share > 0))
        divided.append(Cases(cases.rows[taken], parts[taken] * np.where(unknown[taken], share, 1)))
    return divided


@kernel
def _branch_by_cuts(values: Floats, cuts: Floats, missing: int, branches: Integers) -> None:
    for row in range(len(values)):
        branches[row] = 0 if values[row] == values[row] else missing
    for cut in cuts:
        for row in range(len(values)):
            branches[row] += values[row] > cut


@kernel
def _sort_by_branch(items: Any, branches: Integers, ends: Integers, in_order: Any) -> None:
    """A stable counting sort. `ends` starts as zeros, and has a spare last cell."""
    for branch in branches:
        ends[branch + 1] += 1
    for branch in range(1, len(ends)):
        ends[branch] += ends[branch - 1]
    for position in range(len(branches)):
        in_order[ends[branches[position]]] = items[position]
        ends[branches[position]] += 1


@kernel
def _add_by_class(
    codes: Integers,
    weights: Floats,
    mass: Floats,
    rows: Rows,
    parts: Floats,
    class_weights: Floats,
    class_mass: Floats,
) -> None:
    for position in range(len(rows)):
        row, part = rows[position], parts[position] if len(parts) else 1.0
        class_weights[codes[row]] += weights[row] * part
        class_mass[codes[row]] += mass[row] * part
