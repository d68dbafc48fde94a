"""What a readable model learns from: the teacher's probabilities, which are far less noisy than
labels, on rows weighted by the money that hangs on their decision."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.engine.features import BandFeature, Binned
from csdt_lib.engine.sampling import draw_by_importance
from csdt_lib.engine.threads import Workers
from csdt_lib.engine.tree_sum import Targets
from csdt_lib.estimators.binning import bin_training, with_fine_bands, with_readable_bands
from csdt_lib.estimators.teacher import Teacher, boost
from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Floats, Integers

TEACHER_POOL_ROWS = 60_000
STUDY_ROWS = 12_000
STAKE_POWER = 0.75
STAKE_FLOOR = 0.05  # of the mean stake, so that rows with nothing at stake still count
NEAR = 0
MIX = 0.0


@dataclass(frozen=True)
class Lesson:
    teacher: Teacher
    binned: Binned  # all training rows, with the tables that a readable model may use

    @classmethod
    def prepare(
        cls, training: Training, max_tables: int, generator: np.random.Generator, workers: Workers
    ) -> "Lesson":
        plain = bin_training(training, workers)
        fine = with_fine_bands(plain, training, generator)
        teacher = boost(training, fine, generator, workers, max_pool_rows=TEACHER_POOL_ROWS)
        gains = teacher.ensemble.importance(len(fine.features))
        worth = {
            (feature.column, feature.by): float(gain)
            for feature, gain in zip(fine.features, gains, strict=True)
            if isinstance(feature, BandFeature)
        }
        return cls(teacher, with_readable_bands(plain, training, generator, max_tables, worth))

    @property
    def training(self) -> Training:
        return self.teacher.training

    @cached_property
    def pool(self) -> Binned:
        return self.binned.take(self.teacher.rows)

    @cached_property
    def shares(self) -> Floats:
        """The teacher's probability of each class, one line for each row of the pool."""
        chances = self.teacher.chances
        if self.training.is_binary:
            chances = np.vstack([1 - chances, chances])[np.argsort(self.training.stat_order)]
        return chances.T

    @cached_property
    def costs(self) -> RowCosts:
        return self.training.row_costs.take(self.teacher.rows)

    def study_rows(self, generator: np.random.Generator) -> tuple[Integers, Targets]:
        """A sample of the pool, under a log loss in which each outcome weighs what is at stake.

        The offsets undo those weights, so the best answer is still the true probability. But a
        model that cannot be right everywhere is now right where decisions turn.
        """
        weights, risk = self.teacher.weights, self.teacher.chances[0]
        risk = (1 - MIX) * risk + MIX * self.training.actual[self.teacher.rows]
        if_positive, if_negative = (
            self._tempered(stake) for stake in (self.costs.catch_gain, self.costs.alarm_loss)
        )
        stakes = risk * if_positive + (1 - risk) * if_negative
        chances = risk * if_positive / stakes
        if NEAR:
            gain, loss = self.costs.catch_gain.clip(1e-9), self.costs.alarm_loss.clip(1e-9)
            margin = self.teacher.ensemble.scores[0] + np.log(gain / loss)
            stakes = stakes * (1 / (1 + (margin / NEAR) ** 2) + 0.1)
        # Scaled to hold as much evidence as the plain rows, so that gains are still in nats.
        evidence = (weights * risk * (1 - risk)).sum()
        weights = weights * stakes
        weights *= evidence / max((weights * chances * (1 - chances)).sum(), 1e-300)
        importance = weights * np.sqrt(chances * (1 - chances) + 1e-12)
        rows, weights = draw_by_importance(importance, weights, STUDY_ROWS, generator)
        return rows, Targets(weights, chances[rows], np.log(if_positive / if_negative)[rows])

    def _tempered(self, stakes: Floats) -> Floats:
        stakes = stakes.clip(0)
        mean = np.average(stakes, weights=self.teacher.weights)
        return (stakes + STAKE_FLOOR * mean) ** STAKE_POWER if mean > 0 else np.ones(len(stakes))
