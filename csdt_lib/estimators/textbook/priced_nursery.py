"""Training rows and a tariff, made ready to grow and prune price-aware trees."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from csdt_lib.engine.classic.by_gain import ByGain
from csdt_lib.engine.classic.nodes import Cases, Node
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.textbook import pruning as textbook
from csdt_lib.estimators.textbook.criteria import CRITERIA
from csdt_lib.estimators.textbook.nursery import Nursery
from csdt_lib.estimators.training import Training
from csdt_lib.lookups.criteria import Ling, Liu, NetInformation, Ni, Priced, Yuan
from csdt_lib.lookups.pruning import Auditor, Grower
from csdt_lib.lookups.tolls import Tolls
from csdt_lib.model.model import Model
from csdt_lib.model.tariff import Tariff
from csdt_lib.rough_sets.reducer import RoughSetReducer
from csdt_lib.tables.columns import Flags, Floats

PRUNINGS = ("cost-complexity", "money", "money-in-training", "none")
# What a nat is worth, in units where a test that settles an even node is worth its errors.
WORTHS = (2.0, 0.5, 8.0)
CHARGES = 2.0 ** np.arange(-1, 7)  # for a test, in errors on a typical row of the rare class
PRIOR_ROWS = 2.0
FOLDS, ROWS_WORTH_JUDGING = 5, 20_000

_TEXTBOOK: dict[str, type[Priced]] = {"ling": Ling, "yuan": Yuan, "ni": Ni, "liu": Liu}
_DIRECT_COST = replace(CRITERIA["direct-cost"], weighs_costs=False)


class PricedNursery:
    def __init__(
        self,
        training: Training,
        tariff: Tariff,
        criterion: str,
        exact: bool,
        generator: np.random.Generator,
        workers: Workers,
    ) -> None:
        if criterion == "liu":
            training = _reduced(training, generator)
        counted = _DIRECT_COST if criterion in _TEXTBOOK else CRITERIA["cost-entropy"]
        self._training, self._criterion, self._generator = training, criterion, generator
        self._nursery = Nursery.of(training, counted, exact, workers)
        self._examples, self._tariff = self._nursery.examples, tariff
        self._tolls = Tolls(tariff, [each.column for each in self._examples.binned.features])

    def growers(self, splits: str, min_rows: float, depth: int, budget: float) -> list[Grower]:
        """The first is the one to use where they cannot be compared."""
        choosers = self._choosers(self._nursery.by_gain(splits, min_rows), budget)
        grow = partial(self._nursery.grow, min_rows=min_rows, depth=depth)
        return [partial(grow, choose=each) for each in choosers]

    def pruned(self, growers: list[Grower], pruning: str) -> Model:
        training, nursery = self._training, self._nursery
        if pruning != "cost-complexity" or not training.can_hold_out:
            pruner = textbook.Pruner(nursery, growers[0], self._generator, toll=self._toll)
            return nursery.freeze(textbook.PRUNINGS[pruning](pruner), mixes=False)
        splits = [tuple(map(Cases, each)) for each in training.inner_splits(FOLDS, self._generator)]
        needed = math.ceil(FOLDS * ROWS_WORTH_JUDGING / len(training.codes))
        folds = [(learnt, held_out) for learnt, held_out in splits[:needed]]
        charges = CHARGES * self._mean_regret(training.rare)
        root = Auditor(self._examples, self._loss, self._toll, charges).best(growers, folds)
        return nursery.freeze(root, mixes=False, chances=self._chances)

    def _choosers(self, by_gain: ByGain, budget: float) -> list[Priced]:
        if self._criterion in _TEXTBOOK:
            return [_TEXTBOOK[self._criterion](by_gain, self._tolls, budget)]
        unit = self._mean_regret(slice(None)) / (2 * math.log(2))
        return [NetInformation(by_gain, self._tolls, budget, unit * each) for each in WORTHS]

    def _mean_regret(self, rows: Flags | slice) -> float:
        regret, weights = self._training.stakes.regret.clip(0), self._examples.weights
        return float(np.average(regret[rows], weights=weights[rows])) or 1.0

    def _chances(self, node: Node) -> Floats:
        """A small leaf is drawn towards the base rates, or it would promise a certain answer."""
        prior = self._training.class_weights / self._training.class_weights.sum()
        return np.asarray((node.counts + PRIOR_ROWS * prior) / (node.size + PRIOR_ROWS))

    def _loss(self, node: Node, cases: Cases) -> float:
        paid = self._training.paid(self._chances(node), cases.rows)
        return float(cases.weigh(self._examples.weights) @ paid)

    def _toll(self, node: Node, cases: Cases, path: tuple[int, ...]) -> float:
        """A row with less at stake than the toll will decline, and lose at most that stake."""
        assert node.test
        training, toll, column = self._training, self._tolls.after(path), node.test.column
        each = toll.price[column] + toll.wait[column]
        if not each or not self._tariff.declines:
            return 0.0
        weights = cases.weigh(self._examples.weights)
        if self._criterion == "ling":
            branches = node.test.branches(self._examples.values(column, cases.rows))
            weights = weights * (branches != node.test.missing)
        if training.is_binary and training.costs.columns:
            risk = self._chances(node)[training.positive_index]
            costs = training.row_costs.take(cases.rows)
            stake = np.minimum(risk * costs.catch_gain, (1 - risk) * costs.alarm_loss)
            each = stake.clip(0, each)
        return float((weights * each).sum())


def _reduced(training: Training, generator: np.random.Generator) -> Training:
    """All the columns stay if no reduct is found."""
    reducer = RoughSetReducer(ignore=training.ignored, random_state=int(generator.integers(2**31)))
    kept = reducer.fit(training.table, training.codes).get_feature_names_out()
    return replace(training, directions=dict.fromkeys(kept, 0)) if len(kept) else training
