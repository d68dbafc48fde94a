"""One small tree with calibrated leaves, under which each row gets its cheapest decision."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from csdt_lib.costs.costs import Costs
from csdt_lib.engine.bands import FOLDS, band_by_risk
from csdt_lib.engine.criteria import ENTROPY
from csdt_lib.engine.edges import sample_rows
from csdt_lib.engine.features import TextFeature, bin_table
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.pruning import prune, shrunk_shares
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.training import Training
from csdt_lib.model.freezing import Freezer
from csdt_lib.model.model import Model


class CostSensitiveTreeClassifier(Classifier):
    def __init__(
        self,
        costs: Costs | None = None,
        *,
        max_leaves: int = 32,
        ignore: Sequence[str] | None = None,
        positive: Any = None,
        monotone: Mapping[str, int] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.costs = costs
        self.max_leaves = max_leaves
        self.ignore = ignore
        self.positive = positive
        self.monotone = monotone
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        t = training
        binned = bin_table(t.table, t.directions, sample_rows(t.rare, t.weights), workers)
        stats = np.empty((len(t.codes), len(t.labels)))
        stats[:, 0] = t.row_weights
        for code in range(1, len(t.labels)):
            stats[:, code] = (t.codes == code) * t.row_weights
        wide = [f for f in binned.features if isinstance(f, TextFeature) and len(f.levels) > 32]
        folds = generator.integers(FOLDS, size=len(stats) if wide else 0)
        found = [band_by_risk(f, stats[:, 0], t.actual * t.row_weights, folds, 5) for f in wide]
        found = sorted((b for b in found if b.gain > 5), key=lambda b: -b.gain)[:2]
        binned = binned.joined([(b.feature, b.bins) for b in found])
        rules = SplitRules(ENTROPY, 5.0, 0.0, 10.0, 8, 0.5)
        grower = Grower(binned.layout, rules, stats.shape[1], self.max_leaves, 64, -1e300, workers)
        grown = grower.grow(binned.bins, stats)
        grown = prune(grown, 2)
        routes = grown.routes
        counts = grown.totals.copy()
        counts[:, 0] -= counts[:, 1:].sum(axis=1)
        freezer = Freezer(binned)
        tree = freezer.tree(routes, grown.totals[:, 0], shrunk_shares(routes, counts.clip(0), 5))
        return Model(
            format_version=1,
            form="tree",
            classes=t.classes,
            positive=t.classes[t.positive_index],
            costs=t.costs,
            columns=freezer.columns(),
            trees=(tree,),
        )
