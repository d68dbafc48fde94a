"""Turn the blocks of one file into typed columns, each read the same way from top to bottom."""

from collections.abc import Mapping
from functools import cache

import pyarrow as pa

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block, each_column
from csdt_lib.tables.cells import Cells
from csdt_lib.tables.spellings import Hints, Kind, Spelling
from csdt_lib.tables.values.clues import Clues, Proofs
from csdt_lib.tables.values.counted_times import are_day_numbers, counted_times
from csdt_lib.tables.values.inference import inferred_values, values_as
from csdt_lib.tables.values.numerals import number_spelling
from csdt_lib.tables.values.samples import Sample, plain_values
from csdt_lib.tables.values.stored_types import kind_of_type, simplified
from csdt_lib.tables.values.witnesses import Witnesses

Column = tuple[pa.ChunkedArray, Spelling]


class Interpreter:
    """Columns that are not `known` are inferred if `infers`, and else left as they are written.

    To infer takes all of a column's rows at once. Otherwise they may come in batches.
    """

    def __init__(self, known: Mapping[str, Spelling], hints: Hints, *, infers: bool) -> None:
        self.known, self.hints, self.infers = known, hints, infers
        self.spellings: dict[str, Spelling] = {}
        self._samples: dict[str, Sample] = {}
        self._proofs = Proofs({}, {})
        batched = [] if infers else [name for name in known if known[name].kind != "text"]
        self._witnesses = {name: Witnesses(name) for name in batched}

    def plain_types(self, head: Block) -> dict[str, pa.DataType]:
        """The columns that Arrow's CSV parser may convert, going by the first rows.

        Whole numbers come as text, or nothing would show that a later 7 was written 007.
        """
        self._observe(head)
        return {
            name: kind
            for name, sample in self._samples.items()
            if (kind := sample.plain_type(mark := self._proofs.marks.get(name))) is not None
            and mark != ","
            and kind != pa.int64()
        }

    def typed(self, block: Block) -> dict[str, pa.ChunkedArray]:
        self._observe(block)
        names, proofs = block.table.column_names, cache(lambda: self._all_proofs(block))

        def clues(name: str) -> Clues:
            earlier = self.spellings.get(name)
            return Clues(name, self.hints, block.separator, self.known, earlier, proofs)

        columns = each_column(
            lambda name: self._column(name, block, clues(name)), names, len(block.lines)
        )
        for name, (values, spelling) in zip(names, columns, strict=True):
            if values.null_count < len(values):  # an empty column shows nothing
                self._remember(name, spelling, block)
                self._refuse_clashes(name, block, values, clues(name))
        return {name: values for name, (values, _) in zip(names, columns, strict=True)}

    def _refuse_clashes(
        self, name: str, block: Block, values: pa.ChunkedArray, clues: Clues
    ) -> None:
        """Cells of separate batches that would be refused in one."""
        if name in self._witnesses and block.table[name].type in (pa.string(), pa.large_string()):
            witnesses = self._witnesses[name]
            witnesses.note_extremes(block, values)
            if witnesses.batches > 1:
                self._column(name, witnesses.in_place_of(block), clues)

    def _observe(self, block: Block) -> None:
        for name in self._spelt_columns(block):
            self._samples[name] = Sample.along(name, block.table[name])
            self._samples[name].add_to(self._proofs)

    def _all_proofs(self, block: Block) -> Proofs:
        """Also those that lie in a cell that no sample took."""
        proofs = Proofs(dict(self._proofs.marks), dict(self._proofs.orders))
        for name in set(self._spelt_columns(block)) - {*proofs.marks, *proofs.orders}:
            if self._samples[name].leaves_proof_open():
                Sample(name, block.table[name]).add_to(proofs)
        return proofs

    def _spelt_columns(self, block: Block) -> list[str]:
        """Those whose text may spell numbers or dates."""
        fields = block.table.schema if block.separator is not None else ()
        names = [field.name for field in fields if field.type == pa.string()]
        return [name for name in names if self._kind(name) != "text"]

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
        sample, mark = self._samples.get(name), self._proofs.marks.get(name)
        if sample and (plain := plain_values(sample, column, mark)) is not None:
            return plain, self._plain_spelling(name, kind_of_type(plain.type))
        cells = Cells.of(name, column, block)
        if name in self._witnesses:
            self._witnesses[name].note_outlines(cells)
        values, spelling = (
            values_as(known, cells, clues) if known else inferred_values(cells, clues)
        )
        return cells.spread(values), spelling

    def _stays_as_it_is(self, known: Spelling | None, block: Block) -> bool:
        if block.separator is not None:
            return known is None and not self.infers
        return known is None or (known.kind == "text" and not known.levels)

    def _plain_spelling(self, name: str, kind: Kind) -> Spelling:
        if mark := self._proofs.marks.get(name):
            return number_spelling(self._samples[name].outlines, mark)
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
