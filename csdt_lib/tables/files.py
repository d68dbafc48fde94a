"""One file: which reader its format takes, and what is known of its columns."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from pathlib import Path

from csdt_lib.errors import InputError, require_columns
from csdt_lib.tables.blocks import Block, joined
from csdt_lib.tables.formats.c50.files import is_c50
from csdt_lib.tables.formats.decoding import Decoder
from csdt_lib.tables.formats.delimited import Delimited, NotPlain
from csdt_lib.tables.formats.json_lines import json_blocks
from csdt_lib.tables.formats.unpacking import UNPACKERS
from csdt_lib.tables.names import matching_names, name_key
from csdt_lib.tables.spellings import Hints, Spelling
from csdt_lib.tables.values.interpreting import Interpreter

LARGE_BYTES = 4 << 20

_DELIMITED = {".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ""}
_JSON = {".jsonl", ".ndjson", ".json"}
_PARQUET = {".parquet", ".pq"}
_SHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SPSS = {".sav", ".zsav"}


class TableFile:
    """Libraries for the rarer formats are imported only when one is read."""

    def __init__(self, path: Path, columns: Mapping[str, Spelling], hints: Hints) -> None:
        if path.is_dir():
            raise InputError("This is a folder. Name one file.")
        if path.stat().st_size == 0 and path.is_file():
            raise InputError("The file is empty.")
        self._path, self._columns, self._hints = path, columns, hints
        self._format = path.suffix.lower()
        if self._format in UNPACKERS and Path(path.stem).suffix.lower() in _DELIMITED | _JSON:
            self._format = Path(path.stem).suffix.lower()
        code_page = next((each.encoding for each in columns.values() if each.encoding), None)
        self.decoder = Decoder(hints.encoding, code_page)

    def blocks(self) -> Iterator[Block]:
        """Every column, of some rows at a time."""
        return (_renamed(block, self._renames(block)) for block in self._written_blocks())

    def strips(self) -> tuple[Interpreter, Iterator[Block]]:
        """All the rows, of some or all columns at a time, and what is to interpret them."""
        if self._format in _PARQUET:
            from csdt_lib.tables.formats.parquet import parquet_strips

            renames = self._renames(head := next(strips := parquet_strips(self._path)))
            interpreter = self.interpreter(_renamed(head, renames), infers=True)
            return interpreter, map(_renamed, strips, repeat(renames))
        if self._format in _DELIMITED and self._path.stat().st_size > LARGE_BYTES:
            with suppress(NotPlain):
                return self._read_plainly()
        block = joined(self.blocks())
        return self.interpreter(block, infers=True), _handed_over([block])

    def interpreter(self, first: Block, *, infers: bool) -> Interpreter:
        names, kinds = first.table.column_names, self._hints.kinds
        spelt = {new: old for old, new in matching_names(names, kinds).items()}
        known = dict(self._columns)
        for name, kind in kinds.items():
            name = spelt.get(name, name)
            require_columns([name], names, f"--as-{kind}")
            if name not in known or known[name].kind != kind:
                known[name] = Spelling(kind=kind)
        return Interpreter(known, self._hints, infers=infers)

    def _read_plainly(self) -> tuple[Interpreter, Iterator[Block]]:
        """The fast way, for a large CSV file whose columns go on as they begin."""
        rows = self._delimited()
        renames = self._renames(head := rows.head())
        interpreter = self.interpreter(head := _renamed(head, renames), infers=True)
        written = {new: old for old, new in renames.items()}
        types = {
            written.get(name, name): each for name, each in interpreter.plain_types(head).items()
        }
        return interpreter, _handed_over([_renamed(joined(rows.blocks(types)), renames)])

    def _written_blocks(self) -> Iterator[Block]:
        if self._format in _DELIMITED:
            return self._delimited().blocks()
        if self._format in _JSON:
            return json_blocks(self.decoder.pieces(self._path))
        if is_c50(self._path):
            from csdt_lib.tables.formats.c50.cases import case_blocks

            return case_blocks(self._path, self._hints.encoding)
        if self._format in _PARQUET:
            from csdt_lib.tables.formats.parquet import parquet_blocks

            return parquet_blocks(self._path)
        if self._format in _SHEETS:
            from csdt_lib.tables.formats.sheets import sheet_blocks

            return sheet_blocks(self._path, self._hints.sheet)
        if self._format in _SPSS:
            from csdt_lib.tables.formats.spss import spss_block

            kinds = {name: each.kind for name, each in self._columns.items()} | self._hints.kinds
            by_key = {name_key(name): kind for name, kind in kinds.items()}
            return iter([spss_block(self._path, lambda name: by_key.get(name_key(name)))])
        raise InputError(
            "This format is not supported. Save the table as .csv, .parquet, .jsonl, .xlsx or .sav."
        )

    def _delimited(self) -> Delimited:
        return Delimited(self.decoder.pieces(self._path), self._hints.separator)

    def _renames(self, block: Block) -> dict[str, str]:
        return matching_names(block.table.column_names, self._columns)


def _renamed(block: Block, renames: dict[str, str]) -> Block:
    names = [renames.get(name, name) for name in block.table.column_names]
    return replace(block, table=block.table.rename_columns(names))


def _handed_over(blocks: list[Block]) -> Iterator[Block]:
    """Unlike `iter`, this lets go of each block."""
    while blocks:
        yield blocks.pop(0)
