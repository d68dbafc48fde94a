"""Read C5.0's `.data`, `.test` and `.cases` files, by the `.names` file beside them."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.errors import InputError
from csdt_lib.tables.blocks import Block
from csdt_lib.tables.cells import Cells
from csdt_lib.tables.formats.c50.files import files_of
from csdt_lib.tables.formats.c50.formulas import as_count, computed
from csdt_lib.tables.formats.c50.names import Attribute, Names, read_names
from csdt_lib.tables.formats.c50.syntax import lines_of, word
from csdt_lib.tables.formats.decoding import Decoder

_UNKNOWN = {"?", "N/A", ""}
_TIME_FORMATS = {"date": "%Y-%m-%d", "timestamp": "%Y-%m-%d %H:%M:%S", "time": "%H:%M:%S"}


def case_blocks(path: Path, encoding: str | None) -> Iterator[Block]:
    """Attributes of the type `ignore` are left out."""
    names_file, cases = files_of(path)
    names = read_names(names_file, encoding)
    stored = [each.name for each in names.attributes if each.type != "formula"]
    for lines in _whole_cases(Decoder(encoding).pieces(cases)):
        text = _split(lines, stored)
        yield Block(_table(names, text), text.lines)


def _whole_cases(pieces: Iterator[bytes]) -> Iterator[dict[int, str]]:
    """Each piece's cases, by their first lines. After a last comma, a case goes on."""
    cases: dict[int, str] = {}
    begun: list[str] = []
    number = start = 0
    for piece in pieces:
        if cases:
            yield cases
            cases = {}
        for line in map(str.strip, lines_of(piece)):
            number += 1
            if line:
                start = start if begun else number
                begun.append(line)
            if line and not line.endswith(","):
                cases[start], begun = "".join(begun).removesuffix("."), []
    yield cases | ({start: "".join(begun)} if begun else {})


def _split(cases: dict[int, str], names: list[str]) -> Block:
    lines = np.fromiter(cases, np.int64)
    values = pc.split_pattern(pa.array(cases.values(), pa.string()), ",")
    counts = np.asarray(pc.list_value_length(values))
    if (wrong := counts != len(names)).any():
        raise InputError(
            f"The case on line {lines[wrong][0]} has {counts[wrong][0]} values, "
            f"but the names file calls for {len(names)}."
        )
    columns = [pc.list_element(values, index) for index in range(len(names))]
    return Block(pa.table(columns, names), lines, ",")


def _table(names: Names, text: Block) -> pa.Table:
    columns: dict[str, pd.Series] = {}
    operands: dict[str, pd.Series] = {}
    for each in names.attributes:
        if each.type == "ignore":
            continue
        if each.type == "formula":
            columns[each.name] = computed(each.name, each.formula, operands, len(text.lines))
        else:
            columns[each.name] = _values(each, Cells.of(each.name, text.table[each.name], text))
        operands[each.name] = as_count(columns[each.name], each.type)
    if names.thresholds:
        columns[names.target] = _ranges(names.target, columns[names.target], names.thresholds)
    return pa.table({name: pa.array(column) for name, column in columns.items()})


def _values(attribute: Attribute, cells: Cells) -> pd.Series:
    words = pd.Series(
        [None if cell in _UNKNOWN else word(cell) for cell in cells.text.fill_null("").to_pylist()],
        dtype="string",
    )
    values = _parsed(words, attribute)
    if (strays := np.asarray(values.isna() & words.notna())).any():
        expected = "the values listed" if attribute.values else f"its type, {attribute.type},"
        raise cells.refusal(f"has {cells.quote(strays)}, unlike {expected} in the names file.")
    return values.take(cells.of_row).reset_index(drop=True)


def _parsed(words: pd.Series, attribute: Attribute) -> pd.Series:
    """A time of day becomes seconds since midnight, as in C5.0."""
    if attribute.type == "continuous":
        return pd.to_numeric(words, errors="coerce").astype(float)
    if pattern := _TIME_FORMATS.get(attribute.type):
        dashed = words.str.replace("/", "-")
        times = pd.to_datetime(dashed, format=pattern, errors="coerce").dt.as_unit("us")
        return (
            (times - times.dt.floor("D")).dt.total_seconds() if attribute.type == "time" else times
        )
    listed = words.where(words.isin(attribute.values)) if attribute.values else words
    if attribute.is_ordered and attribute.values:
        return listed.astype(pd.CategoricalDtype(list(dict.fromkeys(attribute.values)), True))
    return listed.astype(pd.StringDtype(na_value=np.nan))


def _ranges(name: str, values: pd.Series, thresholds: tuple[float, ...]) -> pd.Series:
    if values.dtype.kind != "f":
        raise InputError(f"The target {name!r} has thresholds, so it must be a number.")
    cuts = [f"{threshold!r}".removesuffix(".0") for threshold in thresholds]
    between = [f"{low} < {name} <= {high}" for low, high in pairwise(cuts)]
    classes = [f"{name} <= {cuts[0]}", *between, f"{name} > {cuts[-1]}"]
    return pd.Series(np.array(classes)[np.searchsorted(thresholds, values)]).mask(values.isna())
