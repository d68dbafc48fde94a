"""SMOTE, and then remove every row that has another class close by."""

from csdt_lib.imbalance.cleaning import among_classmates, grown_and_cleaned
from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "SMOTE with edited nearest neighbours",
    "Synthetic rare rows were added. Then each row with another class among its three nearest "
    "neighbours was removed.",
    lambda pool: [grown_and_cleaned(pool, among_classmates)],
    takes_ratio=True,
)
