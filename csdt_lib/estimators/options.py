"""An estimator's parameters, refused by name if they make no sense."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

from csdt_lib.errors import InputError, nearest_hint

MAX_LEAVES = 4096
Choice = TypeVar("Choice")


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def one_of(value: Any, name: str, choices: Collection[Choice]) -> Choice:
    for choice in choices:
        if choice == value:
            return choice
    listed = ", ".join(map(repr, choices))
    raise InputError(
        f"{name} must be one of {listed}, not {value!r}.{nearest_hint(value, choices)}"
    )


def number_between(value: Any, name: str, least: float, most: float) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")
    return float(value)
