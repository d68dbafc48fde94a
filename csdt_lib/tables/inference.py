"""Decide what a column of CSV cells holds: numbers, dates, booleans or text."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.cells import Cells, Mask
from csdt_lib.tables.dates import DATE, parse_dates
from csdt_lib.tables.numerals import NUMBER, Marks, plain_numerals
from csdt_lib.tables.privacy import is_id_name
from csdt_lib.tables.spellings import FALSE, TRUE

_FEW_LEVELS = 12
_RARE = 0.01
_CODE_NAME = re.compile(r"(?i)(code|zip|(^|[ _])(sku|mcc|phone|ref|reference|ticket|version))$")
_BAND = (
    r"\d+ ?\+|\d+ (?:or|and) \pL+|\d+ ?(?:-|to) ?\d+"
    r"|(?:[<>]=?|(?:more|less|fewer) than|over|under|up to) ?\d+"
)
_MEASURE = (
    r"[+-]?\d[\d.,]*(?: [\pL°/²³.]{1,12}|[km]|k?g|[kcm]m)"
    r"|\pL{1,3}\.? \d[\d.,]*[.,]\d\d?"  # after a currency that we do not know
)


def typed_column(cells: Cells, sample: Cells, marks: Marks) -> pa.ChunkedArray:
    """The cells' values. `sample` is some of them, trimmed and without the missing ones."""
    if (plain := _plain_values(cells, sample, marks)) is not None:
        return plain
    cells = cells.trimmed()
    if sample.filled.any() and not _may_be_typed(sample):
        return cells.text
    present = cells.without_missing()
    if (plain := _plain_values(present, sample, marks)) is not None:
        return plain
    typed = _spelt_values(present, marks)
    return cells.text if typed is None else typed


def _plain_values(cells: Cells, sample: Cells, marks: Marks) -> pa.ChunkedArray | None:
    """The fast way, for a column that Arrow can read as it stands."""
    if cells.text.null_count == len(cells.text):
        return cells.text.cast(pa.float64())
    kinds = [pa.int64(), pa.timestamp("us"), pa.timestamp("us", "UTC")]
    # Without a fraction in sight, floats might be rounding ids too long for 64 bits.
    if marks.points_are_decimal and not _is_code(cells) and not sample.all_match(r"-?\d+"):
        kinds.insert(1, pa.float64())
    for kind in kinds:
        if (values := _cast(cells.text, kind)) is not None:
            return None if kind == pa.int64() and _has_leading_zeros(cells) else values
    return None


def _may_be_typed(sample: Cells) -> bool:
    if not sample.matching(r".*\d.*|true|false").any():  # spares compiling the long patterns
        return False
    return bool(sample.matching(f"{NUMBER}|{DATE}|{_MEASURE}|true|false").any())


def _spelt_values(cells: Cells, marks: Marks) -> pa.ChunkedArray | None:
    """The values of a column of numbers, dates or booleans, however spelt. None for text."""
    if cells.all_among(TRUE | FALSE) and cells.matching("true|false").any():
        truth = pc.is_in(pc.ascii_lower(cells.text), pa.array(TRUE))
        return pc.if_else(cells.text.is_valid(), truth, None)
    if _is_code(cells):
        return _numbers(cells, marks) if cells.all_match(r"-?\d+(?:\.\d+)?") else None
    if _holds(cells, NUMBER, "numbers"):
        return _numbers(cells, marks)
    if _holds(cells, DATE, "dates"):
        return parse_dates(cells)
    _refuse_measures(cells)
    return None


def _holds(cells: Cells, pattern: str, kind: str) -> bool:
    """Whether the column is of this kind. If it is but for stray cells, it is refused."""
    fitting = cells.matching(pattern)
    words = cells.filled & ~fitting
    if not words.any():
        return True
    if _are_strays(cells, fitting, words):
        raise cells.refusal(
            f"holds {kind}, but has {cells.quote(words)}. Correct that cell or leave it blank. "
            "If the column holds codes, end its name with '_code'."
        )
    return False


def _are_strays(cells: Cells, fitting: Mask, words: Mask) -> bool:
    """Tell words astray among values from real levels, some of which look like values."""
    values = cells.distinct(fitting)
    if values <= _FEW_LEVELS and cells.matching(_BAND)[words].all():  # 1, 2, 3, "4 or more"
        return False
    if values >= 2 * cells.distinct(words):
        return True
    rare = words.sum() <= max(1, _RARE * fitting.sum())
    return bool(fitting.sum() > words.sum() and (rare or values > _FEW_LEVELS))


def _refuse_measures(cells: Cells) -> None:
    """A few of "3 years" and "5 years" are levels. Many are numbers that would pass for text."""
    measures = cells.matching(_MEASURE)
    if 2 * measures.sum() <= cells.filled.sum():
        return
    amounts = pc.extract_regex(cells.text.filter(measures), r"(?P<amount>\d[\d.,]*)(?P<unit>.*)")
    distinct_amounts, units = (len(field.unique()) for field in amounts.flatten())
    if distinct_amounts > _FEW_LEVELS >= units:
        raise cells.refusal(
            f"has a unit beside its numbers, as in {cells.quote(measures)}. "
            "Keep only the number in each cell."
        )


def _numbers(cells: Cells, marks: Marks) -> pa.ChunkedArray | None:
    """None for digits that must stay as written: with leading zeros, or too many for 64 bits."""
    if cells.all_match(r"-?\d+"):
        return None if _has_leading_zeros(cells) else _cast(cells.text, pa.int64())
    numerals = plain_numerals(cells, marks)
    whole = _cast(numerals, pa.int64())
    return numerals.cast(pa.float64()) if whole is None else whole


def _has_leading_zeros(cells: Cells) -> bool:
    """An hour or a month written 07 is still a number."""
    longer = pc.greater(pc.binary_length(cells.text), 1 if _is_code(cells) else 2)
    if not pc.any(longer).as_py():
        return False
    return bool(pc.any(pc.and_(longer, pc.starts_with(cells.text, "0"))).as_py())


def _is_code(cells: Cells) -> bool:
    return is_id_name(cells.name) or bool(_CODE_NAME.search(cells.name))


def _cast(text: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    try:
        text[:8].cast(kind)  # a cast is slow to fail, so try a few cells first
        return text.cast(kind)
    except pa.ArrowInvalid:
        return None
