"""Training rows and a tariff, made ready to grow and prune price-aware trees."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from csdt_lib.costs.prospects import Prospects
from csdt_lib.engine.classic.by_gain import ByGain
from csdt_lib.engine.classic.nodes import Cases, Node
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.textbook.criteria import direct_cost
from csdt_lib.estimators.textbook.nursery import Nursery
from csdt_lib.estimators.textbook.pruning import PRUNINGS, Pruner
from csdt_lib.estimators.training import Training
from csdt_lib.lookups.criteria import Ling, Liu, NetGain, Ni, Priced, Yuan, by_information
from csdt_lib.lookups.pruning import Auditor, Grower
from csdt_lib.lookups.tolls import Tolls
from csdt_lib.model.model import Model
from csdt_lib.model.tariff import Tariff
from csdt_lib.rough_sets.reducer import RoughSetReducer
from csdt_lib.tables.columns import Flags, Floats

# What information is worth. At 1, a test that settles an even node is worth the errors it ends.
WORTHS = (1.0, 4.0)
PRIOR_ROWS = 2.0
SHARE_RECOVERED = 0.5  # of a row's expected regret, by a look-up that is worth having
FOLDS, ROWS_WORTH_JUDGING = 5, 20_000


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
        self._training, self._tariff = training, tariff
        self._criterion, self._generator = criterion, generator
        self._prospects = Prospects(
            training.costs, training.classes, training.positive, training.table
        )
        nursery = Nursery.of(training, direct_cost.CRITERION, exact, workers)
        weights, self._regrets = nursery.examples.weights, _class_regrets(training)
        self._mean_regret = float(np.average(self._regrets, weights=training.class_weights))
        # By class, as each row's own regret would let a few large ones decide.
        tilts = self._regrets / self._mean_regret
        mass = weights if criterion == "liu" else weights * tilts[training.codes]
        self._nursery = nursery.reweighted(weights, mass)
        self._examples = self._nursery.examples
        self._tolls = Tolls(tariff, [each.column for each in self._examples.binned.features])

    def growers(self, splits: str, min_rows: float, depth: int, budget: float) -> list[Grower]:
        """The first is used unless another is clearly better."""
        choosers = self._choosers(self._nursery.by_gain(splits, min_rows), budget)
        grow = partial(self._nursery.grow, min_rows=min_rows, depth=depth)
        return [partial(grow, choose=each) for each in choosers]

    def pruned(self, growers: list[Grower], pruning: str) -> Model:
        training, nursery = self._training, self._nursery
        if pruning != "cost-complexity" or not training.can_hold_out:
            # With no folds to tell, go by information if offered: direct cost may find no test.
            grow = growers[1] if len(growers) > 1 else growers[0]
            pruner = Pruner(nursery, grow, self._generator, toll=self._toll)
            return nursery.freeze(PRUNINGS[pruning](pruner), mixes=False)
        splits = list(training.inner_splits(FOLDS, self._generator))
        needed = math.ceil(FOLDS * ROWS_WORTH_JUDGING / len(training.codes))
        folds = [(Cases(learnt), Cases(held_out)) for learnt, held_out in splits[:needed]]
        one_error = float(self._regrets[training.class_weights.argmin()])
        auditor = Auditor(self._examples, self._loss, self._gate, one_error)
        return nursery.freeze(auditor.best(growers, folds), mixes=False, chances=self._chances)

    def _choosers(self, by_cost: ByGain, budget: float) -> list[Priced]:
        terms, by_entropy = (self._tolls, budget), by_information(by_cost)
        nat = self._mean_regret / (2 * math.log(2))
        informed = (NetGain(by_entropy, *terms, each * nat) for each in WORTHS)
        choosers: dict[str, list[Priced]] = {
            "price-aware": [NetGain(by_cost, *terms), *informed],
            "ling": [Ling(by_cost, *terms)],
            "yuan": [Yuan(by_cost, *terms)],
            "ni": [Ni(by_cost, *terms)],
            "liu": [Liu(by_entropy, *terms)],
        }
        return choosers[self._criterion]

    def _chances(self, node: Node) -> Floats:
        """A small leaf is drawn towards the base rates, or it would promise a certain answer."""
        prior = self._training.class_weights / self._training.class_weights.sum()
        return np.asarray((node.counts + PRIOR_ROWS * prior) / (node.size + PRIOR_ROWS))

    def _loss(self, node: Node, cases: Cases) -> float:
        return self._nursery.cost(self._chances(node), cases)

    def _gate(self, node: Node, cases: Cases, path: tuple[int, ...]) -> tuple[Flags, float]:
        """Rows with little at stake will decline, so they must not count against the test."""
        fee, buy = self._fee(node, path), np.ones(len(cases.rows), bool)
        if fee and self._training.costs.columns:
            buy = SHARE_RECOVERED * self._prospects.at_stake(self._chances(node), cases.rows) > fee
        return buy, self._toll(node, Cases(cases.rows[buy]), path) if fee else 0.0

    def _toll(self, node: Node, cases: Cases, path: tuple[int, ...]) -> float:
        assert node.test
        weights = cases.weigh(self._examples.weights)
        if self._criterion == "ling":
            branches = node.test.branches(self._examples.values(node.test.column, cases.rows))
            weights = weights[branches != node.test.missing]
        return self._fee(node, path) * float(weights.sum())

    def _fee(self, node: Node, path: tuple[int, ...]) -> float:
        assert node.test
        toll, column = self._tolls.after(path), node.test.column
        return float(toll.price[column] + toll.wait[column]) if self._tariff.declines else 0.0


def _class_regrets(training: Training) -> Floats:
    """What a wrong decision costs on each class's mean row; 1 where it costs nothing."""
    totals = np.bincount(training.codes, training.row_weights * training.stakes.regret.clip(0))
    return np.where(totals > 0, totals / training.class_weights, 1.0)


def _reduced(training: Training, generator: np.random.Generator) -> Training:
    """All the columns stay if no reduct is found."""
    reducer = RoughSetReducer(ignore=training.ignored, random_state=int(generator.integers(2**31)))
    kept = reducer.fit(training.table, training.codes).get_feature_names_out()
    return replace(training, directions=dict.fromkeys(kept, 0)) if len(kept) else training
