"""Repeat rare rows."""

from imblearn.over_sampling import RandomOverSampler

from csdt_lib.imbalance.resizing import drawn, wanted_sizes
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "Random oversampling",
    "Rare rows were repeated at random.",
    lambda pool: [drawn(pool, RandomOverSampler, wanted_sizes(pool, grown_share=1))],
    takes_ratio=True,
)
