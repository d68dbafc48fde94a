"""Readable models of every size, still over bins, and the choice among them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from csdt_lib.engine.binning import Bins
from csdt_lib.estimators.lesson import Lesson
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats

SAME_MONEY = 0.001  # of the cost of deciding without a model
SAME_RANKING = 0.05  # of the best draft's gain in log loss
SAME_RANKING_ALONE = 0.01


class Draft(Protocol):
    @property
    def n_splits(self) -> int: ...

    def shares(self, bins: Bins) -> Floats:
        """One line for each row, with its probability of each class."""

    def frozen(self) -> Model: ...


@dataclass(frozen=True)
class Graded:
    """A draft, as the teacher expects it to do. That is much steadier than a held-out fold."""

    draft: Draft
    cost: float  # as a share of the cost of deciding without a model
    log_loss_gain: float
    # How much worse another may be on each, and still count as the same.
    cost_slack: float
    gain_slack: float


def grade(drafts: Sequence[Draft], lesson: Lesson) -> list[Graded]:
    training, weights, taught = lesson.training, lesson.teacher.weights, lesson.shares
    costs = training.costs.as_cells(training.classes, training.classes[training.positive_index])
    table = training.table[list(costs.columns)].take(lesson.teacher.rows)
    expected = weights[:, None] * costs.expected(table, taught, training.classes)
    regret = expected - expected.min(axis=1, keepdims=True)
    scale = max(abs(expected.sum(axis=0).min()), regret.sum(axis=0).min(), 1e-300)
    unavoidable = max(0.0, expected.min(axis=1).sum())
    rows, taught_weights = np.arange(len(weights)), weights[:, None] * taught
    by_base_rates = (taught_weights * np.log(np.average(taught, axis=0, weights=weights))).sum()

    def graded(draft: Draft) -> Graded:
        shares = draft.shares(lesson.pool.bins)
        cost = regret[rows, training.decide(shares, lesson.teacher.rows)].sum() / scale
        gain = np.einsum("ra,ra->", taught_weights, np.log(shares.clip(1e-12))) - by_base_rates
        # With no money at stake, errors within chance of each other leave the choice to ranking.
        chance = max(SAME_MONEY, math.sqrt(unavoidable + cost * scale) / scale)
        slack = (SAME_MONEY, SAME_RANKING) if training.has_costs else (chance, SAME_RANKING_ALONE)
        return Graded(draft, float(cost), float(gain), *slack)

    return [graded(draft) for draft in drafts]


def choose(graded: Sequence[Graded], max_splits: int) -> Draft:
    """The smallest draft that saves as much as the best one, and ranks rows about as well."""
    fitting = [each for each in graded if each.draft.n_splits <= max_splits]
    cheapest = min(fitting, key=lambda each: each.cost)
    as_cheap = [each for each in fitting if each.cost <= cheapest.cost + cheapest.cost_slack]
    sharpest = max(each.log_loss_gain for each in as_cheap)
    enough = sharpest - cheapest.gain_slack * abs(sharpest) - 2.0  # two nats are lost in the noise
    as_good = (each for each in as_cheap if each.log_loss_gain >= enough)
    return min(as_good, key=lambda each: (each.draft.n_splits, each.cost)).draft
