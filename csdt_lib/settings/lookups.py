"""Columns whose values must be bought or waited for."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from csdt_lib.settings.base import Settings

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Strategy = Literal[
    "combined",
    "sequential",
    "batch",
    "selective-batch",
    "batch-when-delayed",
    "no-tests",
    "no-tests-mixed",
]
NO_TESTS = ("no-tests", "no-tests-mixed")


class Lookup(Settings):
    """What it takes to learn one column's value for one row.

    `shared` is the part of the price that only the first look-up of the `group` pays.
    """

    price: Amount = 0.0
    delay: Amount = 0.0
    group: str | None = None
    shared: Amount = 0.0

    @model_validator(mode="after")
    def _can_share(self) -> Self:
        if self.shared and not self.group:
            raise ValueError("name the group that shares this part of the price")
        if self.shared > self.price:
            raise ValueError("shared is a part of the price, so it cannot be more")
        return self


def _groups_agree(lookups: Mapping[str, Lookup]) -> Mapping[str, Lookup]:
    shared: dict[str, float] = {}
    for each in lookups.values():
        if each.group and shared.setdefault(each.group, each.shared) != each.shared:
            raise ValueError(f"the look-ups of the group {each.group!r} differ in what is shared")
    return lookups


Lookups = Annotated[dict[str, Lookup], AfterValidator(_groups_agree)]


def settled_strategy(strategy: Strategy | None, budget: float | None) -> Strategy:
    """A budget holds along each path, and a batch also pays for look-ups beside the path."""
    if budget is None:
        return strategy or "combined"
    if strategy not in (None, "sequential", *NO_TESTS):
        raise ValueError(f"{strategy} testing could overspend a look-up budget; use sequential")
    return strategy or "sequential"
