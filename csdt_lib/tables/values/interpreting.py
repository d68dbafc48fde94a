"""Turn the blocks of one file into typed columns, each read the same way from top to bottom."""

from collections.abc import Mapping

import pyarrow as pa

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block, each_column
from csdt_lib.tables.cells import Cells
from csdt_lib.tables.spellings import DateOrder, Hints, Kind, Mark, Spelling
from csdt_lib.tables.values.clues import Clues
from csdt_lib.tables.values.counted_times import are_day_numbers, counted_times
from csdt_lib.tables.values.inference import inferred_values, values_as
from csdt_lib.tables.values.numerals import number_spelling
from csdt_lib.tables.values.samples import Sample, plain_values
from csdt_lib.tables.values.stored_types import kind_of_type, simplified

Column = tuple[pa.ChunkedArray, Spelling]


class Interpreter:
    """Columns that are not `known` are inferred if `infers`, and else left as they are written."""

    def __init__(self, known: Mapping[str, Spelling], hints: Hints, *, infers: bool) -> None:
        self.known, self.hints, self.infers = known, hints, infers
        self.spellings: dict[str, Spelling] = {}
        self._samples: dict[str, Sample] = {}
        self._marks: dict[str, Mark] = {}
        self._orders: dict[str, DateOrder] = {}

    def plain_types(self, head: Block) -> dict[str, pa.DataType]:
        """The columns that Arrow may read by itself, going by the first rows."""
        self._observe(head)
        return {
            name: kind
            for name, sample in self._samples.items()
            if (kind := sample.plain_type(mark := self._marks.get(name))) is not None
            and mark != ","
            and not sample.may_be_padded()
        }

    def typed(self, block: Block) -> dict[str, pa.ChunkedArray]:
        self._observe(block)
        names, clues = block.table.column_names, self._clues_for(block)
        columns = each_column(
            lambda name: self._column(name, block, clues[name]), names, len(block.lines)
        )
        for name, (values, spelling) in zip(names, columns, strict=True):
            if values.null_count < len(values):  # an empty column shows nothing
                self._remember(name, spelling, block)
        return {name: values for name, (values, _) in zip(names, columns, strict=True)}

    def _observe(self, block: Block) -> None:
        """Note the decimal marks and the date orders that columns prove."""
        for field in block.table.schema if block.separator is not None else ():
            if field.type != pa.string() or self._kind(field.name) == "text":
                continue
            sample = self._samples[field.name] = Sample(field.name, block)
            if mark := sample.proven_mark():
                self._marks[field.name] = mark
            elif order := sample.proven_order():
                self._orders[field.name] = order

    def _clues_for(self, block: Block) -> dict[str, Clues]:
        marks, orders = frozenset(self._marks.values()), frozenset(self._orders.values())
        usual = self.known if self._is_saved_alike(block) else {}
        return {
            name: Clues(
                self.hints,
                block.separator,
                marks,
                orders,
                self.spellings.get(name),
                usual.get(name),
            )
            for name in block.table.column_names
        }

    def _is_saved_alike(self, block: Block) -> bool:
        return all(
            usual.separator in (None, block.separator)
            and usual.mark in (None, self._marks.get(name, usual.mark))
            and usual.date_order in (None, self._orders.get(name, usual.date_order))
            for name, usual in self.known.items()
        )

    def _kind(self, name: str) -> Kind | None:
        return self.known[name].kind if name in self.known else None

    def _column(self, name: str, block: Block, clues: Clues) -> Column:
        values, spelling = self._values(name, block, clues)
        wanted = self._kind(name)
        if wanted is None and self.infers and block.separator is not None:
            is_dates = spelling.kind == "number" and are_day_numbers(name, values)
            wanted = "time" if is_dates else None
        if wanted in (None, spelling.kind):
            return values, spelling
        if wanted == "time" and (times := counted_times(values)) is not None:
            return pa.chunked_array([times]), Spelling(kind="time")
        held, needed = ("numbers", "dates") if wanted == "time" else ("dates", "numbers")
        raise InputError(f"Column {name!r} must hold {needed}, but holds {held}.")

    def _values(self, name: str, block: Block, clues: Clues) -> Column:
        column, known = simplified(name, block.table[name]), self.known.get(name)
        stored = kind_of_type(column.type)
        if stored == "text" and self._stays_as_it_is(known, block):
            return column, known or Spelling(kind="text")
        is_empty = column.null_count == len(column)
        if stored != "text" and not (known and (known.kind == "text" or is_empty)):
            return column, self._plain_spelling(name, stored)
        sample = self._samples.get(name)
        if sample and (plain := plain_values(sample, column, self._marks.get(name))) is not None:
            return plain, self._plain_spelling(name, kind_of_type(plain.type))
        cells = Cells.of(name, column, block)
        values, spelling = (
            values_as(known, cells, clues) if known else inferred_values(cells, clues)
        )
        return cells.spread(values), spelling

    def _stays_as_it_is(self, known: Spelling | None, block: Block) -> bool:
        if block.separator is not None:
            return known is None and not self.infers
        return known is None or (known.kind == "text" and not known.levels)

    def _plain_spelling(self, name: str, kind: Kind) -> Spelling:
        if name in self._marks:
            return number_spelling(self._samples[name].outlines, self._marks[name])
        return Spelling(kind=kind)

    def _remember(self, name: str, spelling: Spelling, block: Block) -> None:
        earlier = self.spellings.get(name)
        way = spelling.mark or spelling.date_order
        if earlier and (earlier_way := earlier.mark or earlier.date_order):
            if way not in (None, earlier_way):
                what = "decimal mark" if spelling.mark else "date order"
                raise InputError(
                    f"Column {name!r} changes its {what} after {block.place} "
                    f"{block.lines[0] - 1}. Write all its values one way."
                )
            return
        if way:
            spelling = spelling.model_copy(update={"separator": block.separator})
        self.spellings[name] = spelling
