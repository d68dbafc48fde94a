"""SMOTE and undersampling, which meet at the geometric mean of the sizes."""

from csdt_lib.imbalance.resizing import resized
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "SMOTE with undersampling",
    "Synthetic rare rows were added, and a random part of the common rows was kept.",
    lambda pool: [resized(pool, grown_share=0.5)],
    takes_ratio=True,
)
