"""Remove the common end of each Tomek link."""

from csdt_lib.imbalance.cleaning import cleaned, outside_tomek_links
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "Tomek links",
    "A common row was removed where it and a row of another class are each other's nearest "
    "neighbour.",
    lambda pool: [cleaned(pool, outside_tomek_links)],
)
