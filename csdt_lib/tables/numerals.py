"""Read numbers as people write them: 1,234.5, 1.234,5, $5, (5.00), 5%."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.cells import Cells, as_mask

_GAP = r"[ \x{202F}\x{2009}]"
_MINUS = r"[-\x{2212}\x{2013}]"
_SIGN = rf"(?:\+|{_MINUS})"
_CURRENCY = r"(?-i:(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|BRL|SEK|NOK|DKK|PLN|kr)"


def _number(mark: str, thousands: str) -> str:
    """The pattern of a number with this decimal mark."""
    group = rf"(?:[{thousands}'\x{{2019}}]|{_GAP})"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+[{thousands}]\d{{3}})"
    digits = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)"
    before, after = rf"{_CURRENCY}{_GAP}?", rf"{_GAP}?{_CURRENCY}"
    money = rf"(?:(?:{before})?{digits}|{digits}{after})"
    return (
        rf"{_SIGN}?(?:{money}|{digits}(?:e[+-]?\d+|{_GAP}?%)|inf|infinity)"
        rf"|{before}(?:{_SIGN}{digits}|\({digits}\))|\({money}\)|{money}-"
    )


_WITH_MARK = {".": _number(".", thousands=","), ",": _number(",", thousands=".")}
NUMBER = "|".join(_WITH_MARK.values())


@dataclass(frozen=True)
class Marks:
    """What the rest of the file says about a column of 1.234 or 1,234."""

    shown: frozenset[str]  # the decimal marks that some column proves
    separator: str

    @property
    def points_are_decimal(self) -> bool:
        """1.234 is taken as it stands, unless the file hints at decimal commas."""
        return "," not in self.shown and (self.separator != ";" or "." in self.shown)


def find_marks(samples: Iterable[Cells], separator: str) -> Marks:
    shown = set()
    for sample in samples:
        if not sample.matching(r".*\d[.,]\d.*").any():
            continue
        fitting = [mark for mark, pattern in _WITH_MARK.items() if sample.all_match(pattern)]
        if len(fitting) == 1:
            shown.add(fitting[0])
    return Marks(frozenset(shown), separator)


def plain_numerals(cells: Cells, marks: Marks) -> pa.ChunkedArray:
    """The cells, all of which match NUMBER, respelt as Arrow reads numbers."""
    mark = _column_mark(cells, marks)
    _refuse_mixed_units(cells)
    text = _replace(cells.text, _CURRENCY, "")
    text = _replace(text, rf"^[ (]*(.*)(?:\)|-)$|^{_GAP}*{_MINUS}", r"-\1")
    text = _replace(text, rf"{_GAP}|[(+'\x{{2019}}{',' if mark == '.' else '.'}]", "")
    return pc.replace_substring(pc.replace_substring(text, ",", "."), "%", "e-2")


def _column_mark(cells: Cells, marks: Marks) -> str:
    point, comma = (cells.matching(pattern) for pattern in _WITH_MARK.values())
    only_point, only_comma = point & ~comma, comma & ~point
    if only_point.any() and only_comma.any():
        raise cells.refusal(
            f"mixes decimal points ({cells.quote(only_point)}) with decimal commas "
            f"({cells.quote(only_comma)}). Write all its numbers one way."
        )
    if only_point.any() or only_comma.any():
        return "." if only_point.any() else ","
    if len(marks.shown) == 1:
        return next(iter(marks.shown))
    unclear = cells.matching(".*,.*" if marks.points_are_decimal else ".*[.,].*")
    if unclear.any():
        raise cells.refusal(
            f"is ambiguous: the mark in {cells.quote(unclear)} could set off thousands or "
            "decimals. Save it with no thousands separator, or with another number of decimals."
        )
    return "."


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


def _replace(text: pa.ChunkedArray, pattern: str, replacement: str) -> pa.ChunkedArray:
    return pc.replace_substring_regex(text, pattern, replacement)
