"""Remove the common rows that have another class close by."""

from csdt_lib.imbalance.cleaning import among_classmates, cleaned
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "Edited nearest neighbours",
    "A common row was removed if any of its three nearest neighbours is of another class.",
    lambda pool: [cleaned(pool, among_classmates)],
)
