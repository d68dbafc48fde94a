"""What a sampler is, and what it is given. Each is the `SAMPLER` of a module in `samplers/`."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.rows import Rows
from csdt_lib.tables.columns import Integers

progress = logging.getLogger("csdt.progress")


class Pool(NamedTuple):
    """The real rows, and the terms on which they are resampled."""

    real: Rows
    features: pd.DataFrame  # the columns that define nearness
    costs: Costs
    positive: Label
    ratio: float | None
    seed: int

    @property
    def codes(self) -> Integers:
        return self.real.codes

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.codes)

    @property
    def everything(self) -> Plan:
        return Plan.keeping(np.arange(len(self.codes)))


@dataclass(frozen=True)
class Sampler:
    """A model is fitted to each plan, and they are averaged. With no plan, to the real rows."""

    title: str
    meaning: str  # what was done, for the report
    plans: Callable[[Pool], list[Plan]]
    takes_ratio: bool = False
    heading: str = "After resampling"  # over the sizes of the classes


def sampler_named(name: str) -> Sampler:
    """Imported only now, as imbalanced-learn is slow to load."""
    sampler: Sampler = import_module(f"{__package__}.samplers.{name}").SAMPLER
    return sampler
