"""Spans of time, as settings spell them."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

_UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def duration(text: str) -> timedelta:
    """A span of time as a setting spells it.

    >>> duration("36h")
    datetime.timedelta(days=1, seconds=43200)
    """
    found = re.fullmatch(rf"(\d{{1,4}}(?:\.\d+)?) ?({'|'.join(_UNITS)})", text)
    if not found:
        raise ValueError(f"write a number and a unit ({', '.join(_UNITS)}), such as 7d")
    return timedelta(**{_UNITS[found[2]]: float(found[1])})


def _is_a_duration(text: str) -> str:
    duration(text)
    return text


def _is_not_zero(text: str) -> str:
    if not duration(text):
        raise ValueError("it must be longer than 0")
    return text


Duration = Annotated[str, BeforeValidator(str), AfterValidator(_is_a_duration)]
Span = Annotated[Duration, AfterValidator(_is_not_zero)]
