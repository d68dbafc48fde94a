"""Many classes from two-class models.

scikit-learn's one-vs-one and output codes take numbers only, and its codes may repeat, so all
three strategies are written as one table of which classes each member sets against which.
"""

import math
from itertools import combinations

import numpy as np

from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.ensembles.calibration import calibrated
from csdt_lib.estimators.ensembles.members import by_row, enlisted, seed_from
from csdt_lib.estimators.options import one_of
from csdt_lib.estimators.training import Training
from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
from csdt_lib.model.combining import ensemble_of, member
from csdt_lib.model.definition import Member, Says
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Integers

SAYS: dict[str, Says] = {
    "one-vs-rest": "probability",
    "one-vs-one": "vote, then probability",
    "codes": "probability",
    "hamming-codes": "vote",
}
LEFT_OUT = -1
MAX_CLASSES_IN_PAIRS = 24  # beyond it, the SQL has more columns than databases allow
_MAX_CLASSES_FOR_ALL_BITS = 5
_CODES_TRIED = 200


@with_parameters
class MulticlassClassifier(Classifier):
    """Copies of a two-class `estimator`, by default a cost-sensitive tree, for any classes.

    strategy: "one-vs-rest", "one-vs-one", or error-correcting codes, whose nearest string is found
        by probabilities ("codes") or by decisions ("hamming-codes").
    The costs apply to the combined probabilities. See `Classifier` for the other parameters.
    """

    estimator: Classifier | None = None
    strategy: str = "one-vs-rest"

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        strategy, size = one_of(self.strategy, "strategy", SAYS), len(training.labels)
        if strategy == "one-vs-one" and size > MAX_CLASSES_IN_PAIRS:
            raise InputError(
                f"one-vs-one takes {MAX_CLASSES_IN_PAIRS} classes at most, not {size}."
            )
        given = CostSensitiveTreeClassifier() if self.estimator is None else self.estimator
        learner = enlisted(given, training, seed_from(generator), workers.count, positive=1)
        table = sides_of(strategy, size, generator)

        def fit_member(rows: Training, sides: Integers) -> Member:
            taken = rows.take(np.flatnonzero(sides[rows.codes] != LEFT_OUT))
            learner.fit(taken.table, sides[taken.codes], **by_row(taken))
            weights = np.array([sides == 0, sides == 1], float)
            weights[0] *= strategy != "one-vs-rest"
            return member(learner.model_, weights, SAYS[strategy])

        def fit(rows: Training) -> Model:
            members = [fit_member(rows, sides) for sides in table]
            return ensemble_of(
                members, classes=rows.classes, positive=rows.positive, costs=rows.costs
            )

        return fit(training) if strategy == "one-vs-rest" else calibrated(fit, training, generator)


def sides_of(strategy: str, size: int, generator: np.random.Generator) -> Integers:
    """A line for each member: each class's side, 0 or 1, or LEFT_OUT."""
    if strategy == "one-vs-rest":
        return np.eye(size, dtype=np.intp)
    if strategy == "one-vs-one":
        pairs = combinations(range(size), 2)
        return np.array([[p.index(k) if k in p else LEFT_OUT for k in range(size)] for p in pairs])
    if size <= _MAX_CLASSES_FOR_ALL_BITS:
        return np.asarray(np.arange(1, 2 ** (size - 1))[:, None] >> np.arange(size) & 1)
    halves = np.tile(np.arange(size) % 2, (math.ceil(5 * math.log2(size)), 1))
    tried = (generator.permuted(halves, axis=1) for _ in range(_CODES_TRIED))
    return max(tried, key=least_distance)


def least_distance(table: Integers) -> int:
    """Between two classes' strings. It corrects fewer than half that many wrong members."""
    distances = table.T @ (1 - table) + (1 - table).T @ table
    return int(distances[np.triu_indices_from(distances, 1)].min())
