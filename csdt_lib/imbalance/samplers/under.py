"""Leave out common rows."""

from csdt_lib.imbalance.resizing import resized
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "Random undersampling",
    "A random part of the common rows was kept.",
    lambda pool: [resized(pool, grown_share=0)],
    takes_ratio=True,
)
