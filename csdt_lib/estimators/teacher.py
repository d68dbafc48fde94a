"""The boosted model of a fit: the black box itself, and the teacher of the readable models."""

import math
from dataclasses import dataclass, replace

import numpy as np

from csdt_lib.engine.boosting import BoostRules, Problem
from csdt_lib.engine.committee import Ensemble, fit_committee, fit_sequence
from csdt_lib.engine.criteria import entropy
from csdt_lib.engine.features import Binned
from csdt_lib.engine.forest import leaves_of
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.histograms import Stats
from csdt_lib.engine.links import probabilities_of
from csdt_lib.engine.sampling import draw_by_importance
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.training import Training
from csdt_lib.model.freezing import Freezer
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats, Integers

PLAIN = BoostRules(
    rate=0.1,
    max_leaves=32,
    ridge=5.0,
    min_weight=0.1,
    level_prior=5.0,
    luck=0.3,
    column_share=0.7,
    row_share=1.0,
)
ROUNDS_ON_FEW_ROWS = 30
POOL_ROWS = 50_000, 300_000  # the least and the most
POOL_ROWS_PER_RARE_ROW = 10
MANY_POOL_ROWS = 50_000  # from here three inner folds do as well as five


@dataclass(frozen=True)
class Teacher:
    training: Training
    pool: Binned
    rows: Integers  # of the pool that it learnt from
    weights: Floats  # under which the pool stands for all rows
    ensemble: Ensemble

    @property
    def chances(self) -> Floats:
        """Its probabilities for the pool: one line for each class, or for the positive of two."""
        return probabilities_of(self.ensemble.scores)

    def frozen(self) -> Model:
        freezer = Freezer(self.pool)
        trees = [
            freezer.tree(step.tree.routes, None, _short(step.values), step.output)
            for step in self.ensemble.steps
        ]
        intercept = tuple(self.ensemble.intercept.tolist())
        return self.training.model("boosted", freezer.columns(), trees, intercept=intercept)


def boost(
    training: Training,
    binned: Binned,
    generator: np.random.Generator,
    workers: Workers,
    *,
    rounds: int | None = None,
    overrides: dict[str, float] | None = None,
    pool_rows: tuple[int, int] = POOL_ROWS,
) -> Teacher:
    """With `rounds`, one plain sequence of trees; without, a committee that stops by itself."""
    rules = replace(PLAIN, **(overrides or {}))  # type: ignore[arg-type]
    if rounds is None and not training.can_hold_out:
        rounds, rules = ROUNDS_ON_FEW_ROWS, replace(rules, ridge=1.0, column_share=1.0)
    if rounds is not None:
        problem = _problem(training, binned, training.codes, training.row_weights)
        ensemble = fit_sequence(problem, rules, rounds, generator, workers)
        return Teacher(training, binned, np.arange(len(binned.bins)), problem.weights, ensemble)
    rows, weights = _pool(training, binned, *pool_rows, generator, workers)
    problem = _problem(training, binned.take(rows), training.codes[rows], weights)
    folds = training.folds(3 if len(rows) > MANY_POOL_ROWS else 5, generator, rows)
    ensemble = fit_committee(problem, folds, overrides or {}, generator, workers)
    return Teacher(training, problem.binned, rows, weights, ensemble)


def _problem(training: Training, binned: Binned, codes: Integers, weights: Floats) -> Problem:
    log_counts = np.log(training.class_weights)
    outputs = np.arange(len(log_counts))
    if training.is_binary:
        outputs = outputs[[training.positive_index]]
        log_counts -= log_counts[1 - training.positive_index]
    return Problem(binned, codes == outputs[:, None], weights, log_counts[outputs])


def _pool(
    training: Training,
    binned: Binned,
    min_rows: int,
    max_rows: int,
    generator: np.random.Generator,
    workers: Workers,
) -> tuple[Integers, Floats]:
    """The rare rows, and the common rows that one quick tree finds most like them."""
    rare, weights = training.rare, training.row_weights
    budget = min(max(min_rows, POOL_ROWS_PER_RARE_ROW * int(rare.sum())), max_rows)
    if len(rare) <= budget:
        return np.arange(len(rare)), np.array(weights)
    undirected = binned.layout._replace(direction=np.zeros_like(binned.layout.direction))
    grower = Grower(
        undirected, SplitRules(entropy, 20.0, level_prior=10.0, luck=1.0), 2, 24, workers
    )
    pilot = grower.grow(binned.bins, Stats(np.array([[1.0, 0.0], [1.0, 1.0]]), rare.view(np.uint8)))
    # The floor covers what the tree has learnt by heart.
    risk = (pilot.totals[:, 1] / pilot.totals[:, 0]).clip(0) + rare.mean() / 10
    importance = np.sqrt(risk)[leaves_of(pilot.routes, binned.bins)]
    importance[rare] = math.sqrt(1 + rare.mean() / 10)
    return draw_by_importance(importance * weights, weights, budget, generator)


def _short(values: Floats) -> Floats:
    return values.round(6) + 0.0
