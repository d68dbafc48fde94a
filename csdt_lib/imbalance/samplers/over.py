"""Repeat rare rows."""

from csdt_lib.imbalance.resizing import repeated
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "Random oversampling",
    "Rare rows were repeated at random.",
    lambda pool: [repeated(pool)],
    takes_ratio=True,
)
