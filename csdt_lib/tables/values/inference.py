"""Read a column of text as what it holds: numbers, dates, booleans or levels."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.blocks import Mask
from csdt_lib.tables.cells import Cells, cast
from csdt_lib.tables.levels import common_levels, respelt, without_nulls
from csdt_lib.tables.privacy import is_id_name
from csdt_lib.tables.spellings import FALSE, TRUE, Spelling
from csdt_lib.tables.values.clues import Clues
from csdt_lib.tables.values.dates import DATE, parse_dates
from csdt_lib.tables.values.numerals import NUMBER, parse_numbers

Values = tuple[pa.Array, Spelling]  # one for each distinct cell

WHOLE = r"-?\d+"
_COUNT = r"\+?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?"  # of days, or of seconds
_FEW_LEVELS = 12
_RARE = 0.01
_BOOLEAN = "true|false|wahr|falsch|vrai|faux"  # as spreadsheets write them
_CODE_NAME = re.compile(r"(?i)(code|zip|(^|[ _])(sku|mcc|phone|ref|reference|ticket|version))$")
_NO_QUANTITY = r"0\d.*|\+.*|.*\de.*|.*\d{16}.*|\d+(?: \d+)+"
_LETTER = r"[^\x00-@\[-`{-\x7f]"  # or any sign beyond ASCII
_BAND = (
    rf"\d+ ?\+|\d+ (?:or|and) {_LETTER}+|\d+ ?(?:-|to) ?\d+"
    r"|(?:[<>]=?|(?:more|less|fewer) than|over|under|up to) ?\d+"
)
_PRICE = r"-?\d[\d., ]*[.,]\d\d?"
_MEASURE = (
    rf"[+-]?\d[\d.,]*(?: (?:{_LETTER}|[/.]){{1,12}}|[km]|k?g|[kcm]m)"
    # Beside a currency that we do not know.
    rf"|(?:{_LETTER}{{1,3}}[.$]? |{_LETTER}{{2,3}}[.$]?){_PRICE}|{_PRICE} ?{_LETTER}{{1,5}}"
)


def inferred_values(cells: Cells, clues: Clues) -> Values:
    if typed := _typed_values(cells.without_missing(), clues):
        return typed
    cells = without_nulls(cells)
    levels = () if is_code(cells.name) else common_levels(cells)
    return respelt(cells, levels, are_known=False), Spelling(kind="text", levels=levels)


def values_as(known: Spelling, cells: Cells, clues: Clues) -> Values:
    """The values of a column whose kind is known. Times may come back as numbers."""
    if known.kind == "text":
        return respelt(without_nulls(cells, known.levels), known.levels, are_known=True), known
    cells = cells.without_missing()
    if not cells.filled.any():
        return cells.text.cast(
            pa.float64() if known.kind == "number" else pa.timestamp("us")
        ), known
    if known.kind == "time" and not cells.all_match(_COUNT):
        _require(cells, cells.matching(DATE), "dates")
        return parse_dates(cells, clues)
    if _are_answers(cells) and not cells.all_match(WHOLE):
        return _booleans(cells)
    _require(cells, cells.matching(NUMBER), "numbers")
    return parse_numbers(cells, clues)


def is_code(name: str) -> bool:
    return is_id_name(name) or bool(_CODE_NAME.search(name))


def has_leading_zeros(name: str, digits: pa.Array | pa.ChunkedArray) -> bool:
    """An hour or a month written 07 is still a number."""
    longer = pc.greater(pc.binary_length(digits), 1 if is_code(name) else 2)
    return bool(pc.any(pc.and_(longer, pc.starts_with(digits, "0"))).as_py())


def _typed_values(cells: Cells, clues: Clues) -> Values | None:
    """The values of a column of numbers, dates or booleans, however spelt. None for text."""
    if not cells.filled.any():
        return cells.text.cast(pa.float64()), Spelling(kind="number")
    if _are_answers(cells) and cells.matching(_BOOLEAN).any():
        return _booleans(cells)
    if not cells.matching(r".*\d.*").any():  # spares compiling the long patterns
        return None
    if cells.all_match(WHOLE):  # digits stay as written if a number would lose some
        whole = None if has_leading_zeros(cells.name, cells.text) else cast(cells.text, pa.int64())
        return None if whole is None else (whole, Spelling(kind="number"))
    if is_code(cells.name):  # the name may mislead, as avg_ticket does
        is_numbers = cells.all_match(NUMBER) and not cells.matching(_NO_QUANTITY).any()
        return parse_numbers(cells, clues) if is_numbers else None
    if _holds(cells, NUMBER, "numbers"):
        return parse_numbers(cells, clues)
    if _holds(cells, DATE, "dates"):
        return parse_dates(cells, clues)
    _refuse_measures(cells)
    return None


def _are_answers(cells: Cells) -> bool:
    return bool((cells.among(TRUE | FALSE) == cells.filled).all())


def _booleans(cells: Cells) -> Values:
    return pa.array(cells.among(TRUE), mask=~cells.filled), Spelling(kind="number")


def _holds(cells: Cells, pattern: str, kind: str) -> bool:
    """Whether the column is of this kind. If it is but for stray cells, it is refused."""
    fitting = cells.matching(pattern)
    words = cells.filled & ~fitting
    if words.any() and not _are_strays(cells, fitting, words):
        return False
    _require(cells, fitting, kind)
    return True


def _require(cells: Cells, fitting: Mask, kind: str) -> None:
    if (strays := cells.filled & ~fitting).any():
        raise cells.refusal(
            f"holds {kind}, but has {cells.quote(strays)}. Correct that cell or leave it blank. "
            f"If the column holds levels, train with --as-text {cells.name!r}."
        )


def _are_strays(cells: Cells, fitting: Mask, words: Mask) -> bool:
    """Tell words astray among values from real levels, some of which look like values."""
    values, value_rows, word_rows = fitting.sum(), cells.rows(fitting), cells.rows(words)
    if values <= _FEW_LEVELS and cells.matching(_BAND)[words].all():  # 1, 2, 3, "4 or more"
        return False
    if values >= 2 * words.sum():
        return True
    are_rare = word_rows <= max(1, _RARE * value_rows)
    return bool(value_rows > word_rows and (are_rare or values > _FEW_LEVELS))


def _refuse_measures(cells: Cells) -> None:
    """A few of "3 years" and "5 years" are levels. Many are numbers that would pass for text."""
    measures = cells.matching(_MEASURE)
    if 2 * cells.rows(measures) <= cells.rows(cells.filled):
        return
    amounts = pc.extract_regex(cells.text.filter(measures), r"(?P<amount>\d[\d.,]*)(?P<unit>.*)")
    distinct_amounts, units = (len(field.unique()) for field in amounts.flatten())
    if distinct_amounts > _FEW_LEVELS >= units:
        raise cells.refusal(
            f"has a unit beside its numbers, as in {cells.quote(measures)}. Keep only the number "
            f"in each cell, or train with --as-text {cells.name!r}."
        )
