"""Which rows each round of an evaluation trains on, and which it holds out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.tables.columns import Floats

Positions = NDArray[np.intp]


class Split(NamedTuple):
    training: Positions
    held_out: Positions
    times: Floats | None = None
    """How often each training row was drawn. Copies would straddle a learner's inner splits."""


@dataclass(frozen=True)
class Plan:
    """A run's splits. Each is made on demand, as leave-one-out has as many as there are rows."""

    method: str
    size: int
    split: Callable[[int], Split]
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Split]:
        return map(self.split, range(self.size))
