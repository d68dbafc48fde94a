"""SMOTE, and then remove both ends of each Tomek link."""

from csdt_lib.imbalance.cleaning import grown_and_cleaned, outside_tomek_links
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "SMOTE with Tomek links",
    "Synthetic rare rows were added. Then nearest neighbours of different classes were removed in"
    " pairs.",
    lambda pool: [grown_and_cleaned(pool, outside_tomek_links)],
    takes_ratio=True,
)
