"""Make rare rows between real ones."""

from csdt_lib.imbalance.resizing import resized
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "SMOTE",
    "Synthetic rare rows were made between real ones and their nearest neighbours.",
    lambda pool: [resized(pool, grown_share=1)],
    takes_ratio=True,
)
