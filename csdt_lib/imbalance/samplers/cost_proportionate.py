"""Cost-proportionate sampling: the more a wrong decision on a row costs, the likelier it stays."""

import numpy as np

from csdt_lib.costs.stakes import Stakes
from csdt_lib.errors import InputError
from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.sampler import Pool, Sampler


def _plan(pool: Pool) -> Plan:
    """Keep each row with a chance of its regret over the largest regret."""
    real, generator = pool.real, np.random.default_rng(pool.seed)
    regret = Stakes.of(pool.costs, real.features, real.codes, real.classes, pool.positive).regret
    kept = np.flatnonzero(generator.random(len(regret)) * regret.max() < regret)
    kept = kept[regret[kept] > 0]
    codes = real.codes[kept]
    sizes = np.bincount(codes, minlength=len(real.classes))
    if not sizes.all():
        raise InputError(
            f"Cost-proportionate sampling kept no row of the class {real.classes[sizes.argmin()]!r}"
            ": too little is at stake on its rows beside the dearest one. Choose another sampler."
        )
    # Within a class the draw is undone, or dear rows would look riskier than they are, and their
    # costs would count again in the decision.
    times = 1 / regret[kept]
    return Plan.keeping(kept)._replace(times=times * (sizes / np.bincount(codes, times))[codes])


SAMPLER = Sampler(
    "Cost-proportionate sampling",
    "Each row's chance of being kept was in proportion to what a wrong decision on it costs.",
    lambda pool: [_plan(pool)],
)
