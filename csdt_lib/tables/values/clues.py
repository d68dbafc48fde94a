"""What may settle a column whose own cells could be read two ways."""

from dataclasses import dataclass

from csdt_lib.tables.spellings import DateOrder, Hints, Mark, Spelling


@dataclass(frozen=True)
class Clues:
    hints: Hints
    separator: str | None
    marks: frozenset[Mark]  # the decimal marks that some column of the file proves
    date_orders: frozenset[DateOrder]
    earlier: Spelling | None  # how the rows above were read
    remembered: Spelling | None  # how the training file spelt it, if this one is saved alike
