"""What lies ahead in a tree for rows that do not yet know all their values."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from csdt_lib.costs.prospects import Prospects
from csdt_lib.engine.binning import MISSING_BIN, Bins
from csdt_lib.model.scorer import Scorer
from csdt_lib.model.tariff import Tariff
from csdt_lib.tables.columns import Flags, Floats, Integers


class Lookahead:
    """A row goes by the values that it knows, and elsewhere as the training rows went.

    `known` has a line for each row of the table. Other arrays have one for each of `rows`.
    """

    def __init__(self, scorer: Scorer, tariff: Tariff, table: pd.DataFrame, known: Flags) -> None:
        self.scorer, self.tariff, self.table, self.known = scorer, tariff, table, known
        model = scorer.model
        self._tree = model.trees[0]
        self._prospects = Prospects(model.costs, model.classes, model.positive, table)

    def lookup_at(self, node: int) -> int | None:
        split = self._tree.nodes[node].split
        return self.tariff.position.get(split.column) if split else None

    def stops(self, rows: Integers, node: int = 0) -> Iterator[tuple[int, Integers]]:
        """Each node at which some of the rows first meet a value that they lack."""
        if (lookup := self.lookup_at(node)) is not None:
            is_known = self.known[rows, lookup]
            if not is_known.all():
                yield node, rows[~is_known]
            rows = rows[is_known]
        for child, taken, _ in self._branches(node, rows):
            yield from self.stops(rows[taken], child)

    def chances(self, node: int, rows: Integers) -> Floats:
        """The mean of the leaves that each row may still reach."""
        if not self._tree.nodes[node].split:
            return self._leaf(node, rows)
        mixed = np.zeros((len(rows), len(self.scorer.model.classes)))
        for child, taken, share in self._branches(node, rows):
            mixed[taken] += share[:, None] * self.chances(child, rows[taken])
        return mixed

    def reach(self, node: int, rows: Integers) -> Floats:
        """Each row's chance of needing each look-up that it lacks."""
        reach = np.zeros((len(rows), self.known.shape[1]))
        for child, taken, share in self._branches(node, rows):
            if self._tree.nodes[child].split:
                reach[taken] += share[:, None] * self.reach(child, rows[taken])
        if (lookup := self.lookup_at(node)) is not None:
            reach[:, lookup] = ~self.known[rows, lookup]
        return reach

    def saving(self, node: int, rows: Integers, order: Flags, barred: int | None = None) -> Floats:
        """What each row expects to gain once its order has come, over deciding now."""
        cost, chances = self._outlook(node, rows, self.known[rows] | order, barred)
        return self._prospects.least(chances, rows) - cost

    def _outlook(
        self, node: int, rows: Integers, paid: Flags, barred: int | None
    ) -> tuple[Floats, Floats]:
        """Each row's expected cost and its chances. It buys more, one by one, where that pays."""
        if not self._tree.nodes[node].split:
            chances = self._leaf(node, rows)
            return self._prospects.least(chances, rows), chances
        lookup, below = self.lookup_at(node), paid.copy()
        if lookup is not None:
            below[:, lookup] = True
        cost, chances = np.zeros(len(rows)), np.zeros((len(rows), len(self.scorer.model.classes)))
        for child, taken, share in self._branches(node, rows):
            own_cost, own_chances = self._outlook(child, rows[taken], below[taken], barred)
            cost[taken] += share * own_cost
            chances[taken] += share[:, None] * own_chances
        if lookup is None:
            return cost, chances
        tariff, at_once = self.tariff, self._prospects.least(chances, rows)
        if lookup == barred:
            return np.where(self.known[rows, lookup], cost, at_once), chances
        toll = tariff.next_price(lookup, paid) + tariff.time_price * tariff.delays[lookup]
        return np.where(paid[:, lookup], cost, np.minimum(cost + toll, at_once)), chances

    def _branches(self, node: int, rows: Integers) -> Iterator[tuple[int, Integers, Floats]]:
        """Each child, the positions of the rows that may go there, and their chances of it."""
        if not (split := self._tree.nodes[node].split):
            return
        routes, children = self.scorer.predictor.routes[0], [split.left, split.left + 1]
        bins = self._bins[routes.column[node]].take(rows)
        is_open = (bins == MISSING_BIN) & self.scorer.model.mixes
        if (lookup := self.lookup_at(node)) is not None:
            is_open |= ~self.known[rows, lookup]
        left = np.where(is_open, self._tree.shares(children)[0], routes.goes_left[node].take(bins))
        for child, share in zip(children, (left, 1 - left), strict=True):
            if len(taken := np.flatnonzero(share)):
                yield child, taken, share.take(taken)

    def _leaf(self, node: int, rows: Integers) -> Floats:
        value = self._tree.nodes[node].value
        return np.broadcast_to(value, (len(rows), len(value)))

    @cached_property
    def _bins(self) -> Bins:
        return np.ascontiguousarray(self.scorer.bins(self.table).T)
