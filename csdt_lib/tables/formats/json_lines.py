"""Read JSON Lines. Values become text, as one key may hold 5 on one line and "5" on the next."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block
from csdt_lib.tables.cells import tidied
from csdt_lib.tables.names import require_good_names

Record = dict[str, Any]

# Numbers keep the digits that they were written with.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def json_blocks(pieces: Iterator[bytes]) -> Iterator[Block]:
    keys: dict[str, None] = {}
    first_line = 1
    for piece in pieces:
        lines = piece.splitlines()
        records = {n: _record(line, n) for n, line in enumerate(lines, first_line) if line.strip()}
        first_line += len(lines)
        keys |= dict.fromkeys(chain.from_iterable(records.values()))
        names = [tidied(key) for key in keys]
        require_good_names(names)
        if keys:
            table = pa.table([_column(key, records) for key in keys], names)
            yield Block(table, np.fromiter(records, np.int64), ",")
    if not keys:
        raise InputError("The file is empty: it has no records.")


def _record(line: bytes, number: int) -> Record:
    try:
        record = _DECODER.decode(line.decode())
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"Line {number} is not one JSON object, as each line must be.")
    return record


def _column(key: str, records: dict[int, Record]) -> pa.Array:
    cells = [record.get(key) for record in records.values()]
    if {dict, list} & (kinds := set(map(type, cells))):
        return pa.nulls(len(cells), pa.list_(pa.string()))  # refused, if the column is wanted
    if bool in kinds:
        cells = [json.dumps(cell) if isinstance(cell, bool) else cell for cell in cells]
    try:
        return pa.array(cells, pa.string())
    except UnicodeError as error:
        raise InputError(f"Column {key!r} holds half of a character.") from error
