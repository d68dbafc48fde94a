"""What one more test costs a row, given those on its path."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from csdt_lib.model.tariff import Tariff
from csdt_lib.tables.columns import Floats


class Toll(NamedTuple):
    """For each of a tree's columns, in money."""

    price: Floats
    wait: Floats  # under the tariff's strategy
    relative_wait: Floats  # beyond the slowest look-up of the path
    spent: float  # the prices of the path itself


class Tolls:
    def __init__(self, tariff: Tariff, columns: Sequence[str]) -> None:
        self._tariff, self._known = tariff, dict[bytes, Toll]()
        self._orders = np.array([tariff.flags([name]) for name in columns])

    def after(self, path: tuple[int, ...]) -> Toll:
        tariff, orders = self._tariff, self._orders
        paid = np.asarray(orders[list(path)].any(axis=0))
        if (key := paid.tobytes()) not in self._known:
            whole = tariff.time_price * tariff.wait(orders & ~paid)
            relative = np.maximum(whole - tariff.time_price * tariff.wait(paid), 0)
            wait = whole if tariff.strategy == "sequential" else relative
            spent = float(tariff.price(paid, after=np.zeros_like(paid)))
            self._known[key] = Toll(tariff.price(orders, paid), wait, relative, spent)
        return self._known[key]
