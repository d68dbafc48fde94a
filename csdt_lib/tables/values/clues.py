"""What may settle a column whose own cells could be read two ways."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from csdt_lib.tables.spellings import DateOrder, Hints, Mark, Spelling


class Proofs(NamedTuple):
    """What the columns of a file prove, by their names."""

    marks: dict[str, Mark]
    orders: dict[str, DateOrder]


@dataclass(frozen=True)
class Clues:
    name: str
    hints: Hints
    separator: str | None
    known: Mapping[str, Spelling]  # how the training file spelt each column
    earlier: Spelling | None  # how the rows above were read
    proofs: Callable[[], Proofs]  # slow, and seldom needed

    @property
    def marks(self) -> set[Mark]:
        """The decimal marks that some column of the file proves."""
        return set(self.proofs().marks.values())

    @property
    def date_orders(self) -> set[DateOrder]:
        return set(self.proofs().orders.values())

    @property
    def remembered(self) -> Spelling | None:
        """How the training file spelt the column, if this one is saved alike."""
        marks, orders = self.proofs()
        is_saved_alike = all(
            usual.separator in (None, self.separator)
            and usual.mark in (None, marks.get(name, usual.mark))
            and usual.date_order in (None, orders.get(name, usual.date_order))
            for name, usual in self.known.items()
        )
        return self.known.get(self.name) if is_saved_alike else None
