"""Undersample afresh for each of several models."""

import numpy as np

from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.resizing import resized
from csdt_lib.imbalance.sampler import Pool, Sampler

MEMBERS = 10


def _plans(pool: Pool) -> list[Plan]:
    seeds = np.random.SeedSequence(pool.seed).generate_state(MEMBERS).tolist()
    pools = (pool._replace(ratio=pool.ratio or 1, seed=seed) for seed in seeds)
    return [resized(each, grown_share=0) for each in pools]


SAMPLER = Sampler(
    "Balanced bagging",
    "Several models each learnt from all the rare rows and a fresh sample of the rest. Their "
    "risks are averaged.",
    _plans,
    takes_ratio=True,
    heading="For each model",
)
