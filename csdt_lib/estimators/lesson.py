"""What a readable model learns from: the teacher's probabilities, which are far less noisy than
labels, on rows weighted by the money that hangs on their decision."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.engine.bands import Banding
from csdt_lib.engine.committee import most_useful
from csdt_lib.engine.features import Binned
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.sampling import draw_by_importance
from csdt_lib.engine.threads import Workers
from csdt_lib.engine.tree_sum import Targets
from csdt_lib.estimators.binning import bin_training, find_sizes, fine_bands, joined, risk_bands
from csdt_lib.estimators.readability import READABLE_BANDS, READABLE_SPLITS
from csdt_lib.estimators.teacher import Teacher, boost
from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Floats, Integers

# With few rare rows, time goes by the cells looked at, so a narrow table can afford more rows.
MIN_POOL_CELLS, MAX_POOL_ROWS = 450_000, 60_000
MIN_STUDY_CELLS, MAX_STUDY_ROWS = 180_000, 12_000
WIDEST_COUNTED = 30
MIN_COLUMNS = 64  # that a pupil may choose from, and twice its splits if that is more
STUDY_ROWS_PER_RARE_ROW = 15
STAKE_POWER = 0.75
STAKE_FLOOR = 0.3  # of the mean stake, so that rows with nothing at stake still count
LABEL_SHARE = 0.15  # of each target, for the sharp patterns that a booster blurs


@dataclass(frozen=True)
class Lesson:
    teacher: Teacher
    binned: Binned  # all training rows, with the columns and tables that a readable model may use

    @classmethod
    def prepare(
        cls,
        training: Training,
        max_splits: int,
        max_tables: int,
        generator: np.random.Generator,
        workers: Workers,
    ) -> "Lesson":
        # One name for all the forms of the rows, so that only one of them stays in memory.
        binned = bin_training(training, workers)
        width, least = len(binned.features), _rows_in(MIN_POOL_CELLS, binned)
        sizes = find_sizes(binned, workers)
        binned = joined(binned, fine_bands(binned, sizes, training, generator, workers))
        teacher = boost(training, binned, generator, workers, pool_rows=(least, MAX_POOL_ROWS))
        binned = Binned(binned.features[:width], np.ascontiguousarray(binned.bins[:, :width]))
        tables = risk_bands(binned, training, generator, workers)
        tables += [each.banded(READABLE_BANDS) for each in sizes]
        binned = _most_useful(binned, teacher, max(MIN_COLUMNS, 2 * max_splits))
        return cls(teacher, joined(binned, _best_tables(tables, binned, teacher, max_tables)))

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
        return self.training.by_class(chances[0]) if self.training.is_binary else chances.T

    @cached_property
    def costs(self) -> RowCosts:
        return self.training.row_costs.take(self.teacher.rows)

    def study_rows(self, generator: np.random.Generator) -> tuple[Integers, Targets]:
        """A sample of the pool, under a log loss in which each outcome weighs what is at stake.

        The offsets undo those weights, so the best answer is still the true probability. But a
        model that cannot be right everywhere is now right where decisions turn.
        """
        weights, risk = self.teacher.weights, self.teacher.chances[0]
        risk = (1 - LABEL_SHARE) * risk + LABEL_SHARE * self.training.actual[self.teacher.rows]
        if_positive, if_negative = (
            self._tempered(stake) for stake in (self.costs.catch_gain, self.costs.alarm_loss)
        )
        stakes = risk * if_positive + (1 - risk) * if_negative
        chances = risk * if_positive / stakes
        # Scaled to hold as much evidence as the plain rows, so that gains are still in nats.
        evidence = (weights * risk * (1 - risk)).sum()
        weights = weights * stakes
        weights *= evidence / max((weights * chances * (1 - chances)).sum(), 1e-300)
        mean = np.average(chances, weights=weights)
        importance = weights * np.sqrt(chances * (1 - chances) + (chances - mean) ** 2 + 1e-12)
        wanted = STUDY_ROWS_PER_RARE_ROW * int(self.training.rare.sum())
        budget = min(max(_rows_in(MIN_STUDY_CELLS, self.binned), wanted), MAX_STUDY_ROWS)
        rows, weights = draw_by_importance(importance, weights, budget, generator)
        return rows, Targets(weights, chances[rows], np.log(if_positive / if_negative)[rows])

    def _tempered(self, stakes: Floats) -> Floats:
        stakes = stakes.clip(0)
        mean = np.average(stakes, weights=self.teacher.weights)
        return (stakes + STAKE_FLOOR * mean) ** STAKE_POWER if mean > 0 else np.ones(len(stakes))


def _rows_in(cells: int, binned: Binned) -> int:
    return cells // min(len(binned.features), WIDEST_COUNTED)


def _most_useful(binned: Binned, teacher: Teacher, count: int) -> Binned:
    """What the teacher hardly used, it has not taught."""
    if len(binned.features) <= count:
        return binned
    everything = np.arange(len(binned.features), dtype=np.uint32)
    kept = most_useful(everything, teacher.ensemble.steps, count)
    return Binned([binned.features[k] for k in kept], binned.bins.take(kept, axis=1))


def _best_tables(
    tables: list[Banding], plain: Binned, teacher: Teacher, max_tables: int
) -> list[Banding]:
    """Halve the tables until few enough are left, keeping those that a taught tree gains from."""
    if len(tables) <= max_tables:
        return tables
    risk = teacher.chances[0 if teacher.training.is_binary else teacher.training.positive_index]
    stats = np.column_stack([teacher.weights, teacher.weights * risk])
    pooled = [table._replace(bins=table.bins[teacher.rows]) for table in tables]
    pool, width = joined(plain.take(teacher.rows), pooled), len(plain.features)
    grower = Grower(pool.layout, READABLE_SPLITS._replace(min_weight=5.0, luck=1.0), 2, 64)
    kept = list(range(width, len(pool.features)))
    while len(kept) > max_tables:
        tree = grower.grow(
            pool.bins, stats, columns=np.array([*range(width), *sorted(kept)], np.uint32)
        )
        kept.sort(key=lambda table: -tree.gains[tree.routes.column == table].clip(0).sum())
        kept = kept[: max(max_tables, len(kept) // 2)]
    return [tables[index - width] for index in sorted(kept)]
