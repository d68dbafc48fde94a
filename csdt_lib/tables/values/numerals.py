"""Read numbers as people write them: 1,234.5, 1.234,5, $5, (5.00), 5%."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.blocks import as_mask
from csdt_lib.tables.cells import Cells, cast
from csdt_lib.tables.spellings import Mark, Spelling, other_mark
from csdt_lib.tables.values.clues import Clues
from csdt_lib.tables.values.outlines import Outlines

_GAP = "[ \N{NARROW NO-BREAK SPACE}\N{THIN SPACE}]"
_MINUS = "[-\N{MINUS SIGN}\N{EN DASH}]"
_APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"
_SIGN = rf"(?:\+|{_MINUS})"
_CURRENCY = (
    "(?-i:(?:US|[ACR])?[$£¥\u20a0-\u20c0]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|BRL|SEK|NOK|DKK"
    "|PLN|kr)"
)


def _number(mark: Mark) -> str:
    """The pattern of a number with this decimal mark."""
    thousands = other_mark(mark)
    group = rf"(?:[{thousands}{_APOSTROPHES}]|{_GAP})"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+{lakhs})"
    digits = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)"
    before, after = rf"{_CURRENCY}{_GAP}?", rf"{_GAP}?{_CURRENCY}"
    money = rf"(?:(?:{before})?{digits}|{digits}{after})"
    return (
        rf"{_SIGN}?(?:{money}|{digits}(?:e[+-]?\d+|{_GAP}?%)|inf|infinity)"
        rf"|{before}(?:{_SIGN}{digits}|\({digits}\))|\({money}\)|{money}-"
    )


_WITH_MARK: dict[Mark, str] = {".": _number("."), ",": _number(",")}
_PLAIN = r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?"
NUMBER = "|".join(_WITH_MARK.values())


def proven_mark(cells: Outlines) -> Mark | None:
    """The decimal mark, if the cells are numbers with one mark and not with the other."""
    # Two short cuts spare compiling the long patterns.
    if not cells.any_match(r".*\d[.,]\d.*"):
        return None
    if cells.all_match(_PLAIN) and cells.any_match(r".*\.(?:\d\d?|\d{4,})"):
        return "."
    fitting = [mark for mark, pattern in _WITH_MARK.items() if cells.all_match(pattern)]
    return fitting[0] if len(fitting) == 1 else None


def number_spelling(cells: Outlines, mark: Mark | None) -> Spelling:
    if mark is None:
        return Spelling(kind="number")
    text = " ".join(cells.texts)
    places = max(map(len, re.findall(rf"[{mark}]([01]+)", text)), default=0)
    return Spelling(
        kind="number",
        decimal=mark if places else None,
        places=places,
        thousands=other_mark(mark) if other_mark(mark) in text else None,
    )


def parse_numbers(cells: Cells, clues: Clues) -> tuple[pa.Array, Spelling]:
    """The values of cells that all match NUMBER."""
    mark = _decimal_mark(cells, clues)
    _refuse_mixed_units(cells)
    text = _replace(cells.text, _CURRENCY, "")
    text = _replace(text, rf"^[ (]*(.*)(?:\)|-)$|^{_GAP}*{_MINUS}", r"-\1")
    text = _replace(text, rf"{_GAP}|[(+{_APOSTROPHES}{other_mark(mark or '.')}]", "")
    numerals = pc.replace_substring(pc.replace_substring(text, ",", "."), "%", "e-2")
    whole = cast(numerals, pa.int64())
    values = numerals.cast(pa.float64()) if whole is None else whole
    return values, number_spelling(Outlines.of(cells.text), mark)


def _decimal_mark(cells: Cells, clues: Clues) -> Mark | None:
    point, comma = (cells.matching(pattern) for pattern in _WITH_MARK.values())
    only_point, only_comma = point & ~comma, comma & ~point
    if only_point.any() and only_comma.any():
        raise cells.refusal(
            f"mixes decimal points ({cells.quote(only_point)}) with decimal commas "
            f"({cells.quote(only_comma)}). Write all its numbers one way."
        )
    if only_point.any() or only_comma.any():
        return "." if only_point.any() else ","
    signs = {sign for sign in _WITH_MARK if cells.matching(f".*[{sign}].*").any()}
    if not signs:
        return None
    if mark := _mark_from(clues, signs):
        return mark
    raise cells.refusal(
        f"is ambiguous: the mark in {cells.quote(cells.matching('.*[.,].*'))} could set off "
        "thousands or decimals. Say which mark is the decimal one: --decimal . or --decimal ,"
        + (" (the other columns contradict the one given)." * bool(clues.hints.decimal))
    )


def _mark_from(clues: Clues, signs: set[Mark]) -> Mark | None:
    """The decimal mark of a column in which each of `signs` stands before three digits."""
    if clues.earlier and clues.earlier.mark:
        return clues.earlier.mark
    if said := clues.hints.decimal:
        return None if clues.marks == {other_mark(said)} else said
    usual = clues.remembered
    if usual and signs <= {usual.thousands, usual.decimal if usual.places >= 3 else None}:
        return usual.mark
    if len(clues.marks) == 1:
        return next(iter(clues.marks))
    # Where commas part the fields, programs write 1.234 for a little over one.
    return "." if signs == {"."} and clues.separator == "," and not clues.marks else None


def _refuse_mixed_units(cells: Cells) -> None:
    """Dollars cannot be added to euros, and 5 beside 5% could mean either."""
    found = pc.extract_regex(cells.text, rf"(?P<unit>{_CURRENCY}|%)")
    units = pc.struct_field(found, "unit")
    kinds = units.drop_null().unique().to_pylist()
    if not kinds:
        return
    usual = as_mask(pc.equal(units, kinds[0]))
    others = ~usual & (cells.filled if kinds[0] == "%" else as_mask(units.is_valid()))
    if others.any():
        raise cells.refusal(
            f"mixes units: {cells.quote(usual)} and {cells.quote(others)}. Convert them to one."
        )


def _replace(text: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(text, pattern, replacement)
