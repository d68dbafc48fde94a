"""Scorecards of every size from one lesson, with whole points."""

import math
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.calibration import shift_to_mean
from csdt_lib.engine.forest import Forest, node_weights
from csdt_lib.engine.links import logistic
from csdt_lib.engine.monotone import made_monotone
from csdt_lib.engine.pruning import without_idle_splits
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.engine.stumps import merge_stumps
from csdt_lib.engine.sum_search import SumSearch
from csdt_lib.engine.tree_sum import TreeSum
from csdt_lib.estimators.lesson import Lesson
from csdt_lib.estimators.readability import READABLE_SPLITS
from csdt_lib.model.freezing import Freezer
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats

POINTS_TO_DOUBLE_ODDS = 20
POINT = math.log(2) / POINTS_TO_DOUBLE_ODDS


@dataclass(frozen=True)
class ScorecardDraft:
    lesson: Lesson
    intercept: float
    trees: list[tuple[Routes, Floats]]

    @property
    def n_splits(self) -> int:
        return sum(len(routes.splits) for routes, _ in self.trees)

    def shares(self, bins: Bins) -> Floats:
        return self.lesson.training.by_class(logistic(self.intercept + _total(self.trees, bins)))

    def frozen(self) -> Model:
        binned, training = self.lesson.binned, self.lesson.training
        pointed = [self._in_points(*tree) for tree in merge_stumps(self.trees, binned)]
        pointed = [tree for tree in pointed if tree[0].splits] or [(Routes.leaf(), np.zeros(1))]
        pointed.sort(key=lambda tree: -np.ptp(tree[1][tree[0].column == LEAF]))
        freezer = Freezer(binned)
        trees = [
            freezer.tree(routes, node_weights(routes, binned.bins, training.weights), points)
            for routes, points in pointed
        ]
        intercept = (self._base_points(pointed) * POINT,)
        return training.model(
            "scorecard", freezer.columns(), trees, intercept=intercept, scale=POINT
        )

    def _in_points(self, routes: Routes, values: Floats) -> tuple[Routes, Floats]:
        """The leaf with most rows gets no points, so that the lines name what is unusual."""
        pool = self.lesson.pool
        rows = node_weights(routes, pool.bins, self.lesson.teacher.weights)
        values = made_monotone(routes, values, rows, pool.layout)
        usual = np.where(routes.column == LEAF, rows, -1).argmax()
        return without_idle_splits(routes, np.round((values - values[usual]) / POINT) + 0.0)[:2]

    def _base_points(self, pointed: list[tuple[Routes, Floats]]) -> float:
        """What brings the mean probability nearest the true base rate.

        It ends in a half. A whole number would put some totals exactly on odds such as 1 to 4,
        where costs of 4 and 1 tie, and rounding errors would decide.
        """
        training, weights = self.lesson.training, self.lesson.teacher.weights
        totals, position = np.unique(_total(pointed, self.lesson.pool.bins), return_inverse=True)
        shares = np.bincount(position, weights) / weights.sum()
        return math.floor(shift_to_mean(totals * POINT, shares, training.base_rate) / POINT) + 0.5


def scorecard_drafts(
    lesson: Lesson, max_splits: int, generator: np.random.Generator
) -> list[ScorecardDraft]:
    rows, targets = lesson.study_rows(generator)
    rules = READABLE_SPLITS._replace(min_weight=0.5, level_prior=2.0)
    search = SumSearch(TreeSum(lesson.pool.take(rows), targets), rules)
    return [
        ScorecardDraft(lesson, model.intercept, list(model.trees()))
        for model in search.shrinking(max_splits)
    ]


def _total(trees: list[tuple[Routes, Floats]], bins: Bins) -> Floats:
    if not trees:
        return np.zeros(len(bins))
    routes, values = zip(*trees, strict=True)
    return np.asarray(Forest(routes, values).sums(bins)[0])
