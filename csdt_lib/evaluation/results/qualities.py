"""Speed, robustness and scalability."""

from typing import Literal

from csdt_lib.evaluation.results.figures import Result

Harm = Literal["labels flipped", "noise added", "cells blanked"]


class Damage(Result):
    kind: Harm
    share: float
    money_saved: float
    savings: float | None


class Stress(Result):
    """Robustness and scalability, on one held-out test."""

    money_saved: float
    savings: float | None
    damage: tuple[Damage, ...]
    time_slope: float
    """Of log time against log rows: 1 is linear."""
    memory_slope: float


class Qualities(Result):
    """What depends on the machine, and so differs between runs."""

    fit_seconds: float
    """The median over the held-out tests, which share the cores."""
    rows_per_second: float
    stress: Stress | None
