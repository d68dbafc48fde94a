"""It plans nothing: the learner in `imbalance/boosting.py` draws its own rows in each round."""

from csdt_lib.imbalance.sampler import Sampler

SAMPLER = Sampler(
    "Undersampled boosting",
    "Each round of boosting learnt from all the rare rows and a fresh sample of the rest.",
    lambda pool: [],
    heading="In each round",
)
