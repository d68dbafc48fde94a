"""What a model's look-ups cost, and how it orders them."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from csdt_lib.model.parts import Frozen
from csdt_lib.settings.lookups import Amount, Lookups, Strategy
from csdt_lib.tables.columns import Flags, Floats


class Tariff(Frozen):
    """A set of look-ups is a flag for each, in the order of `lookups`; or a line for each row.

    >>> blood = {"group": "blood", "shared": 1}
    >>> tariff = Tariff(lookups={"b": {"price": 5, **blood}, "e": {"price": 4, **blood}})
    >>> float(tariff.price(tariff.flags("e"), after=tariff.flags("b")))
    3.0
    """

    lookups: Lookups
    time_price: Amount = 0.0  # of one unit of delay, for one row
    strategy: Strategy = "combined"
    declines: bool = False  # a row orders only what is expected to save more than it costs

    @cached_property
    def position(self) -> Mapping[str, int]:
        return {name: index for index, name in enumerate(self.lookups)}

    @property
    def delays(self) -> Floats:
        return np.array([each.delay for each in self.lookups.values()])

    @staticmethod
    def flag_of(name: str) -> str:
        """The column that says of an empty cell that it was fetched, and is missing."""
        return f"{name}_fetched"

    def flags(self, names: Iterable[str]) -> Flags:
        return np.isin(list(self.lookups), list(names))

    def only(self, names: Iterable[str]) -> "Tariff":
        """These look-ups and the others of their groups, which can make them cheaper."""
        own = {name: self.lookups[name].group for name in names if name in self.lookups}
        kept = {
            name: each
            for name, each in self.lookups.items()
            if name in own or (each.group and each.group in own.values())
        }
        return self.replaced(lookups=kept)

    def price(self, order: Flags, after: Flags) -> Floats:
        """Nothing is paid for twice: neither a look-up nor what its group shares."""
        new = order & ~after
        total = new @ np.array([each.price - each.shared for each in self.lookups.values()])
        for members, shared in self._groups:
            total += shared * (new[..., members].any(axis=-1) & ~after[..., members].any(axis=-1))
        return np.asarray(total)

    def next_price(self, lookup: int, after: Flags) -> Floats:
        """`price` for one look-up."""
        own = list(self.lookups.values())[lookup]
        mates = [own.group == each.group for each in self.lookups.values()]
        saved = own.shared * after[..., mates].any(axis=-1) if own.shared else 0.0
        return np.asarray((own.price - saved) * ~after[..., lookup])

    def wait(self, order: Flags) -> Floats:
        """For the slowest, in units of delay."""
        return np.asarray((order * self.delays).max(axis=-1, initial=0))

    @cached_property
    def _groups(self) -> list[tuple[list[int], float]]:
        shared = {each.group: each.shared for each in self.lookups.values() if each.shared}
        groups = list(enumerate(each.group for each in self.lookups.values()))
        return [([k for k, own in groups if own == name], part) for name, part in shared.items()]
