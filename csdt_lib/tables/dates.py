"""Read dates and times as people write them, and never guess which field is the month."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.blocks import Mask
from csdt_lib.tables.cells import Cells
from csdt_lib.tables.clues import Clues
from csdt_lib.tables.spellings import DateOrder, Spelling

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_ORDINAL = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:[12]\d{3}|9999)"
_YEAR_LAST = rf"\d\d?[-/.]\d\d?[-/.]{_YEAR}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
_DAY = (
    rf"(?:{_YEAR}[-/.]\d\d?[-/.]\d\d?|{_YEAR_LAST}|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:{_ORDINAL}[- ]?{_MONTH}[- ]?|{_MONTH} {_ORDINAL},? )(?:{_YEAR}|\d\d))"
)
_TIME = r"(?:t|,? +)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_ZONE = r" ?(?:z|[+-]\d\d(?::?\d\d)?)"
_FIELDS = r"(\d\d?)[-/.](\d\d?)[-/.]"
# Only names that mean one thing: CST, IST and BST each name several zones.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONE_HOURS |= {"JST": 9, "EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}

_SERIAL_OF_1970 = 25_569
_PLAUSIBLE_DAYS = (7_305, 29_220)  # since 1970: the years 1990 to 2049
_DAY_SECONDS = 86_400
_DATE_NAME = re.compile(r"(?i)(?:(?:^|[\W_])(?:date|datum)|(?-i:Date)|timestamp|datetime|_at$)")

DATE = rf"{_DAY}(?:{_TIME}.{{0,30}})?"


def proven_order(cells: Cells) -> DateOrder | None:
    """Which field comes first, if the cells are dates that can be read only one way."""
    day_first, month_first = (where.any() for where in _proofs(cells))
    if day_first == month_first or not cells.all_match(DATE):
        return None
    return "dmy" if day_first else "mdy"


def parse_dates(cells: Cells, clues: Clues) -> tuple[pa.Array, Spelling]:
    """The cells, all of which match DATE, as times. Those with a time zone are put in UTC."""
    order = _date_order(cells, clues)
    iso = replace(cells, text=_with_offsets(cells))
    is_zoned = _is_zoned(cells, iso)
    if order:
        iso = replace(iso, text=_year_first(iso.text, order))
    parsed = _parsed(iso.text.to_pandas())
    # The parser would swap the fields of 2026-13-04 to make it a date.
    no_such_month = iso.matching(r"\d{4}[-/.](?:1[3-9]|[2-9]\d).*")
    if (impossible := cells.filled & (parsed.isna().to_numpy() | no_such_month)).any():
        raise cells.refusal(f"has a date that does not exist: {cells.quote(impossible)}.")
    times = pa.array(parsed).cast(pa.timestamp("us", "UTC" if is_zoned else None), safe=False)
    return times, Spelling(kind="time", dates=order and _pattern(cells, order))


def are_day_numbers(name: str, numbers: pa.ChunkedArray) -> bool:
    """Whether these are dates that lost their format in a spreadsheet."""
    return bool(_DATE_NAME.search(name)) and _are_plausible(_floats(numbers) - _SERIAL_OF_1970)


def counted_times(numbers: pa.ChunkedArray) -> pa.Array | None:
    """Times from a spreadsheet's day numbers, from seconds or less since 1970, or from 20260403.

    Over the plausible years, no two of these share a number.
    """
    counts = _floats(numbers)
    ticks = (counts / (_DAY_SECONDS * 1000**power) for power in range(4))
    for days in (counts - _SERIAL_OF_1970, *ticks):
        if _are_plausible(days):
            milliseconds = pa.array(np.round(days * _DAY_SECONDS * 1000), from_pandas=True)
            return milliseconds.cast(pa.int64()).cast(pa.timestamp("ms")).cast(pa.timestamp("us"))
    digits = numbers.cast(pa.string())
    times = pd.to_datetime(digits.to_pandas(), format="%Y%m%d", errors="coerce")
    is_dates = times.isna().sum() == digits.null_count and np.nanmin(counts) >= 10**7
    return pa.array(times).cast(pa.timestamp("us")) if is_dates else None


def _floats(numbers: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(numbers.cast(pa.float64(), safe=False))


def _are_plausible(days: np.ndarray) -> bool:
    first, last = _PLAUSIBLE_DAYS
    return not ((days < first) | (days >= last)).any() and not np.isnan(days).all()


def _parsed(text: pd.Series) -> pd.Series:
    """The parser of ISO dates is a hundred times faster than the one for the rest."""
    times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    rest = text[times.isna()]
    times[rest.index] = pd.to_datetime(rest, format="mixed", errors="coerce", utc=True).dt.as_unit(
        "us"
    )
    return times


def _with_offsets(cells: Cells) -> pa.Array:
    text = cells.text
    if not cells.matching(r".*:.*[a-z]{3}[-+:\d]*").any():
        return text
    text = pc.replace_substring_regex(text, r"(?i) ?(?:UTC|GMT)([+-])(\d(?::\d\d)?)$", r"\10\2")
    text = pc.replace_substring_regex(text, r"(?i) ?(?:UTC|GMT)([+-])", r"\1")
    for zone, hours in _ZONE_HOURS.items():
        text = pc.replace_substring_regex(text, rf"(?i)([\dm]) ?{zone}$", rf"\1{hours:+03}:00")
    return text


def _is_zoned(cells: Cells, iso: Cells) -> bool:
    zoned = iso.matching(_DAY + _TIME + _ZONE)
    local = iso.matching(rf"{_DAY}(?:{_TIME})?")
    if (unknown := cells.filled & ~zoned & ~local).any():
        raise cells.refusal(
            f"has a time zone that is unknown or ambiguous: {cells.quote(unknown)}. "
            "Write it as an offset, such as +02:00."
        )
    if zoned.any() and local.any():
        raise cells.refusal(
            f"mixes times that have a zone ({cells.quote(zoned)}) with times that have none "
            f"({cells.quote(local)})."
        )
    return bool(zoned.any())


def _year_first(text: pa.Array, order: DateOrder) -> pa.Array:
    month_and_day = r"\2-\1" if order == "dmy" else r"\1-\2"
    # Two-digit years run from 1969 to 2068, as in POSIX.
    for century, year in (("", r"\d{4}"), ("19", r"69|[7-9]\d"), ("20", r"\d\d")):
        text = pc.replace_substring_regex(
            text, f"^{_FIELDS}({year})", rf"{century}\3-{month_and_day}"
        )
    return text


def _proofs(cells: Cells) -> tuple[Mask, Mask]:
    """The cells that must have the day first, and those that must have the month first."""
    day = r"(?:1[3-9]|[23]\d)"
    return cells.matching(rf"{day}[-/.]\d\d?[-/.].*"), cells.matching(rf"\d\d?[-/.]{day}[-/.].*")


def _date_order(cells: Cells, clues: Clues) -> DateOrder | None:
    if not cells.matching(_FIELDS + ".*").any():
        return None
    day_first, month_first = _proofs(cells)
    if day_first.any() and month_first.any():
        raise cells.refusal(
            f"mixes dates with the day first ({cells.quote(day_first)}) and with the month first "
            f"({cells.quote(month_first)}). Write them as 2026-04-03."
        )
    if day_first.any() or month_first.any():
        return "dmy" if day_first.any() else "mdy"
    if order := _order_from(clues, cells):
        return order
    unclear = cells.matching(r"\d\d?[-/]\d\d?[-/].*")
    if not unclear.any():  # with dots, the day is always first
        return "dmy"
    raise cells.refusal(
        f"is ambiguous: {cells.quote(unclear)} could have the day or the month first. "
        "Say which: --date-order dmy or --date-order mdy"
        + (" (the other columns contradict the one given)." if clues.hints.date_order else ".")
    )


def _order_from(clues: Clues, cells: Cells) -> DateOrder | None:
    if clues.earlier and clues.earlier.date_order:
        return clues.earlier.date_order
    if said := clues.hints.date_order:
        return said if said in clues.date_orders or not clues.date_orders else None
    usual = clues.remembered
    if usual and usual.dates and cells.all_match(_shape(usual.dates)):
        return usual.date_order
    return next(iter(clues.date_orders)) if len(clues.date_orders) == 1 else None


def _pattern(cells: Cells, order: DateOrder) -> str:
    """As a spreadsheet would name it: dd/mm/yyyy, or m/d/yy."""
    first = cells.text.filter(cells.matching(_FIELDS + ".*"))[0].as_py()
    _, mark, _, _, year, *_ = re.split(r"(\D)", first)
    width = 1 if cells.matching(r"(?:\d\d[-/.])?\d[-/.].*").any() else 2
    return str(mark).join([order[0] * width, order[1] * width, "y" * len(year)])


def _shape(pattern: str) -> str:
    """What dates of this pattern look like, whichever field is first."""
    fields = {"dd": r"\d\d", "mm": r"\d\d", "d": r"[1-9]\d?", "m": r"[1-9]\d?", "y": r"\d"}
    day = re.sub(r"dd?|mm?|y|\.", lambda field: fields.get(field[0], r"\."), pattern)
    return rf"{day}(?:\D.*)?"
