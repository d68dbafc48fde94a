"""Read dates and times as people write them, and never guess which field is the month."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.blocks import Mask, as_mask
from csdt_lib.tables.cells import Cells
from csdt_lib.tables.spellings import DateOrder, Spelling
from csdt_lib.tables.values.clues import Clues

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_ORDINAL = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:[12]\d{3}|9999)"
_YEAR_LAST = rf"\d\d?[-/.]\d\d?[-/.]{_YEAR}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
# Whatever Arrow takes for a time is one here too: any year, an hour alone, any offset.
_ISO_DAY = r"\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d"
_ISO_HOUR = rf"{_ISO_DAY}[t ]\d\d(?:z|[+-]\d\d(?::?\d\d)?)?"
_DAY = (
    rf"(?:{_ISO_DAY}|{_YEAR}[-/.]\d\d?[-/.]\d\d?|{_YEAR_LAST}"
    r"|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:{_ORDINAL}[- ]?{_MONTH}[- ]?|{_MONTH} {_ORDINAL},? )(?:{_YEAR}|\d\d))"
)
_JOINT = r"(?:t|:|,? +)"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_CLOCK_FIELDS = r"(?i)(?P<h>\d+):?(?P<m>\d*):?(?P<s>[\d.]*) ?(?P<half>[ap]?)"
_PARTS = rf"(?i)^(?P<day>{_DAY})(?:{_JOINT}(?P<clock>{_CLOCK}|\d\d) ?(?P<zone>.*))?$"
_FIELDS = r"(\d\d?)[-/.](\d\d?)[-/.]"
# Only names that mean one thing: CST, IST and BST each name several zones.
_ZONE_HOURS = dict.fromkeys(["", "Z", "UTC", "GMT", "WET"], 0)
_ZONE_HOURS |= {"WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONE_HOURS |= {"JST": 9, "EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}

DATE = rf"{_DAY}(?:{_JOINT}{_CLOCK}.{{0,30}})?|{_ISO_HOUR}"
YEAR_LAST_START = _FIELDS + ".*"


def proven_order(cells: Cells) -> DateOrder | None:
    """Which field comes first, if the cells are dates that can be read only one way."""
    day_first, month_first = (where.any() for where in _proofs(cells))
    if day_first == month_first or not cells.all_match(DATE):
        return None
    return "dmy" if day_first else "mdy"


def parse_dates(cells: Cells, clues: Clues) -> tuple[pa.Array, Spelling]:
    """The cells, all of which match DATE, as times. Those with a time zone are put in UTC."""
    order = _date_order(cells, clues)
    parts = pc.extract_regex(cells.text, _PARTS)
    day, clock, zone = (pc.struct_field(parts, name) for name in ("day", "clock", "zone"))
    offsets = _each_distinct(zone, _offsets)
    is_zoned = _is_zoned(cells, as_mask(pc.not_equal(zone, "")), offsets)
    days = _each_distinct(day, lambda days: _days(_year_first(days, order) if order else days))
    times = days + _each_distinct(clock, _clock_times) - offsets
    if (impossible := cells.filled & np.isnat(times)).any():
        raise cells.refusal(f"has a date that does not exist: {cells.quote(impossible)}.")
    values = pa.array(times, pa.timestamp("us", "UTC" if is_zoned else None), from_pandas=True)
    return values, Spelling(kind="time", dates=order and _pattern(cells, order))


def _each_distinct(text: pa.Array, parse: Callable[[pa.Array], np.ndarray]) -> np.ndarray:
    """A million times share few days, times of day and zones."""
    coded = text.fill_null("").dictionary_encode()
    return np.asarray(parse(coded.dictionary)[np.asarray(coded.indices)])


def _days(text: pa.Array) -> np.ndarray:
    # The parser would swap the fields of 2026-13-04 to make it a date.
    text = pc.replace_substring_regex(text, r"^\d{4}[-/.](?:1[3-9]|[2-9]\d).*", "")
    days = pd.to_datetime(text.to_pandas(), format="mixed", errors="coerce")
    return np.asarray(days, "datetime64[us]")


def _clock_times(text: pa.Array) -> np.ndarray:
    """The time since midnight. NaT if there is no such time."""
    fields = pc.extract_regex(pc.replace_substring(text, ",", "."), _CLOCK_FIELDS)
    *digits, half = (field.fill_null("") for field in fields.flatten())
    hours, minutes, seconds = (
        np.asarray(pc.utf8_lpad(field, 1, "0").cast(pa.float64())) for field in digits
    )
    is_am, is_pm = (as_mask(pc.equal(pc.ascii_lower(half), each)) for each in "ap")
    exists = (hours < np.where(is_am, 13, 24)) & (minutes < 60) & (seconds < 61)
    hours = np.where(is_am | is_pm, hours % 12 + 12 * is_pm, hours)
    micros = np.round((hours * 3600 + minutes * 60 + seconds) * 1e6).astype("timedelta64[us]")
    return np.where(exists, micros, np.timedelta64("NaT", "us"))


def _offsets(zones: pa.Array) -> np.ndarray:
    return np.array([_offset_minutes(zone) for zone in zones.to_pylist()], "timedelta64[m]")


def _offset_minutes(zone: str) -> int | None:
    if (name := zone.upper()) in _ZONE_HOURS:
        return 60 * _ZONE_HOURS[name]
    if not (
        offset := re.fullmatch(r"(?:UTC|GMT)? ?([+-])(2[0-3]|[01]?\d):?([0-5]\d)?(?: UTC)?", name)
    ):
        return None
    return int(f"{offset[1]}1") * (60 * int(offset[2]) + int(offset[3] or 0))


def _is_zoned(cells: Cells, zoned: Mask, offsets: np.ndarray) -> bool:
    if (unknown := np.isnat(offsets)).any():
        raise cells.refusal(
            f"has a time zone that is unknown or ambiguous: {cells.quote(unknown)}. "
            "Write it as an offset, such as +02:00."
        )
    if zoned.any() and (local := cells.filled & ~zoned).any():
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
    if not cells.matching(YEAR_LAST_START).any():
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
    first = cells.text.filter(cells.matching(YEAR_LAST_START))[0].as_py()
    _, mark, _, _, year, *_ = re.split(r"(\D)", first)
    width = 1 if cells.matching(r"(?:\d\d[-/.])?\d[-/.].*").any() else 2
    return str(mark).join([order[0] * width, order[1] * width, "y" * len(year)])


def _shape(pattern: str) -> str:
    """What dates of this pattern look like, whichever field is first."""
    fields = {"dd": r"\d\d", "mm": r"\d\d", "d": r"[1-9]\d?", "m": r"[1-9]\d?", "y": r"\d"}
    day = re.sub(r"dd?|mm?|y|\.", lambda field: fields.get(field[0], r"\."), pattern)
    return rf"{day}(?:\D.*)?"
