"""What rows order when a tree asks for a value that they lack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csdt_lib.model.fetching.lookahead import Lookahead
from csdt_lib.settings.lookups import Strategy
from csdt_lib.tables.columns import Flags, Floats, Integers

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Stop:
    """Rows that stand at one node. An order is a line of flags for each."""

    ahead: Lookahead
    node: int
    rows: Integers

    def order(self) -> Flags:
        tariff = self.ahead.tariff
        order = _STRATEGIES[tariff.strategy](self)
        if not tariff.declines or not order.any():
            return order
        profit = self._profit(order)
        if tariff.strategy == "combined" and (order != (alone := self.sequential())).any():
            # A row with little at stake might never have bought what was added.
            order = np.where((profit >= (without := self._profit(alone)))[:, None], order, alone)
            profit = np.maximum(profit, without)
        return order & (profit > _ROUNDING)[:, None]

    def nothing(self) -> Flags:
        return np.zeros_like(self._known)

    def sequential(self) -> Flags:
        order = self.nothing()
        order[:, self.ahead.lookup_at(self.node)] = True
        return order

    def batch(self) -> Flags:
        return self._reach > 0

    def batch_when_delayed(self) -> Flags:
        """Turney's."""
        order = self.sequential()
        return self.batch() if self.ahead.tariff.wait(order[0]) else order

    def selective_batch(self) -> Flags:
        """Only look-ups without which the batch would lose more than their price."""
        order, batch, ahead = self.sequential(), self.batch(), self.ahead
        whole = ahead.saving(self.node, self.rows, batch)
        for lookup in self._further:
            loss = whole - ahead.saving(self.node, self.rows, batch, barred=lookup)
            order[:, lookup] = loss > ahead.tariff.next_price(lookup, self._known | order)
        return order & batch

    def combined(self) -> Flags:
        """Add look-ups while the wait that one may spare is worth more than it may waste."""
        order, tariff = self.sequential(), self.ahead.tariff
        while True:
            size, wait = order.sum(), tariff.wait(order)
            for lookup in self._further:
                reach, delay = self._reach[:, lookup], tariff.delays[lookup]
                spared = tariff.time_price * np.minimum(delay, wait)
                wasted = tariff.next_price(lookup, self._known | order)
                wasted = wasted + tariff.time_price * np.maximum(delay - wait, 0)
                order[:, lookup] |= reach * spared > (1 - reach) * wasted + _ROUNDING
                wait = np.maximum(wait, delay * order[:, lookup])
            if order.sum() == size:
                return order

    def _profit(self, order: Flags) -> Floats:
        tariff = self.ahead.tariff
        outlay = tariff.price(order, self._known) + tariff.time_price * tariff.wait(order)
        return self.ahead.saving(self.node, self.rows, order) - outlay

    @cached_property
    def _known(self) -> Flags:
        return self.ahead.known[self.rows]

    @cached_property
    def _reach(self) -> Floats:
        return self.ahead.reach(self.node, self.rows)

    @cached_property
    def _further(self) -> list[int]:
        """The look-ups that some row may need after this node's."""
        needed = np.flatnonzero(self._reach.any(axis=0)).tolist()
        return [lookup for lookup in needed if lookup != self.ahead.lookup_at(self.node)]


_STRATEGIES: dict[Strategy, Callable[[Stop], Flags]] = {
    "combined": Stop.combined,
    "sequential": Stop.sequential,
    "batch": Stop.batch,
    "selective-batch": Stop.selective_batch,
    "batch-when-delayed": Stop.batch_when_delayed,
    "no-tests": Stop.nothing,
    "no-tests-mixed": Stop.nothing,
}
