"""No sampler: the costs alone move each row's threshold."""

from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "No resampling",
    "The model learnt from the rows as they are.",
    lambda pool: [],
)
