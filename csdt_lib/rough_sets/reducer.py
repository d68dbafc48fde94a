"""The rough-set reduct as a scikit-learn selector."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.costs.stakes import Stakes
from csdt_lib.errors import InputError, require_columns
from csdt_lib.rough_sets import measures
from csdt_lib.rough_sets.blocks import blocks_of
from csdt_lib.rough_sets.decision_table import checked_beta, encoded
from csdt_lib.rough_sets.discretise import discretise
from csdt_lib.rough_sets.held_out import held_out_reduct, tells_alone
from csdt_lib.rough_sets.reducts import Columns, Search
from csdt_lib.settings.preparation import BETA, BINS, Discretiser, Reduct
from csdt_lib.tables.columns import Flags, Floats, Integers, as_table, feature_names
from csdt_lib.tables.drawing import undersample

# Past ten common rows for each rare one, more of them add little evidence.
ROWS_PER_RARE_ROW = 10
MIN_SAMPLE, MAX_SAMPLE = 5_000, 20_000  # of each class
PRICED_METHODS = ("test_cost", "total_cost")


class RoughSetReducer(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep a minimal set of columns whose blocks tell the classes apart.

    It takes DataFrames as they are (text, categories, booleans, nulls) or arrays, and any number
    of classes. The default `method` judges on held-out rows, so it drops noise, and keeps nothing
    where nothing clearly helps. The others preserve a figure of the training rows:

    dependency: the positive region.
    variable_precision: the same, counting blocks in which one class has a share of `beta`.
    entropy: the conditional entropy, to within `entropy_tolerance` bits.
    decision_cost: the `costs` when each block takes its cheapest action, or pays `defer_cost`.
    test_cost: the positive region, adding columns by gain / `prices` ** `price_power`.
    total_cost: none; it minimises the decision cost plus each row's `prices`.

    The columns in `keep` always stay. Those in `ignore` never do, but the costs may name them.

    After `fit`, `reduct_` holds the kept columns' positions. `dependency_`, `class_dependency_`
    and `significance_` describe them on the rows searched, and `informative_` names every column
    that clearly tells something alone.

    >>> table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 4)), columns=[*"abcd"])
    >>> RoughSetReducer().fit(table, table.b ^ table.d).get_feature_names_out().tolist()
    ['b', 'd']
    """

    def __init__(
        self,
        method: Reduct = "held_out",
        *,
        keep: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        discretiser: Discretiser = "frequency",
        bins: int = BINS,
        beta: float = BETA,
        entropy_tolerance: float = 0.0,
        costs: Costs | None = None,
        positive: Any = None,
        defer_cost: float | None = None,
        prices: Mapping[str, float] | None = None,
        price_power: float = 1.0,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.keep = keep
        self.ignore = ignore
        self.discretiser = discretiser
        self.bins = bins
        self.beta = beta
        self.entropy_tolerance = entropy_tolerance
        self.costs = costs
        self.positive = positive
        self.defer_cost = defer_cost
        self.prices = prices
        self.price_power = price_power
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        table, classes, labels = self._validated(X, y)
        names = feature_names(table, self.ignore)
        keep = kept_positions(self.keep, table, names)
        if self.method == "held_out":
            rows = self._sample(classes)
            table, classes = table.take(rows), classes[rows]
        codes = discretise(table[names], classes, self.discretiser, self.bins)
        if self.method == "held_out":
            # Searching from the kept columns would let a noisy one hide all the others.
            reduct = list(dict.fromkeys([*keep, *held_out_reduct(codes, classes)]))
        else:
            stakes = self._stakes(table, classes, labels)
            reduct = self._classic_reduct(codes, stakes, keep, self._prices(table, names))
        self.reduct_ = [list(table.columns).index(names[position]) for position in reduct]
        self._describe(codes, classes, labels, names, reduct)
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns. A DataFrame stays one, so text and nulls pass through unchanged."""
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        support = self.get_support()
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.loc[:, support]

    def _classic_reduct(
        self, codes: Integers, stakes: Stakes, keep: Columns, prices: Floats
    ) -> Columns:
        dependency = partial(measures.dependency, classes=stakes.actual)
        thrift = partial(measures.thrift, stakes=stakes, defer_cost=self.defer_cost)
        match self.method:
            case "variable_precision":
                measure = partial(dependency, beta=self.beta)
                return Search(codes, measure, keep, is_monotone=self.beta == 1).reduct()
            case "entropy":
                measure = partial(measures.certainty, classes=stakes.actual)
                return Search(codes, measure, keep, self.entropy_tolerance).reduct()
            case "decision_cost":
                return Search(codes, thrift, keep).reduct()
            case "total_cost":
                return Search(codes, thrift, keep).cheapest(prices)
            case "test_cost":
                return Search(codes, dependency, keep).reduct(prices, self.price_power)
        return Search(codes, dependency, keep).reduct()

    def _describe(
        self, codes: Any, classes: Integers, labels: list[Label], names: list[str], reduct: Columns
    ) -> None:
        blocks = blocks_of(codes[reduct])
        shares = measures.class_dependency(blocks, classes).tolist()
        lost = measures.significance(codes[reduct], classes)
        self.dependency_ = measures.dependency(blocks, classes)
        self.class_dependency_ = dict(zip(labels, shares, strict=True))
        self.significance_ = {names[each]: loss for each, loss in zip(reduct, lost, strict=True)}
        told = zip(names, tells_alone(codes, classes), strict=True)
        self.informative_ = [name for name, tells in told if tells]

    def _check_parameters(self) -> None:
        if self.method not in get_args(Reduct):
            raise InputError(f"method must be one of {get_args(Reduct)}, not {self.method!r}.")
        checked_beta(self.beta)
        if self.method in PRICED_METHODS and not self.prices:
            raise InputError(f"The {self.method} reduct needs a price for at least one column.")
        if self.defer_cost is not None and not np.isfinite(self.defer_cost):
            raise InputError(f"defer_cost must be a finite number, not {self.defer_cost!r}.")
        amounts = {f"The price of {name!r}": price for name, price in (self.prices or {}).items()}
        amounts |= {"entropy_tolerance": self.entropy_tolerance, "price_power": self.price_power}
        for name, amount in amounts.items():
            if not 0 <= amount < np.inf:
                raise InputError(f"{name} must be finite and not negative, not {amount!r}.")

    def _validated(self, X: Any, y: Any) -> tuple[pd.DataFrame, Integers, list[Label]]:
        is_frame = isinstance(X, pd.DataFrame)
        X, y = validate_data(
            self, X, y, skip_check_array=is_frame, dtype=None, ensure_all_finite=False
        )
        classes, labels = encoded(column_or_1d(y, warn=True), len(X))
        if len(labels) < 2:
            raise InputError("The labels hold one class at most, so no column can tell them apart.")
        check_classification_targets(np.repeat(labels, 2))
        return as_table(X) if is_frame else as_table(X).infer_objects(), classes, labels

    def _prices(self, table: pd.DataFrame, names: list[str]) -> Floats:
        prices = self.prices or {}
        require_columns(prices, table.columns, "the prices")
        return np.array([prices.get(name, 0) for name in names], np.float64)

    def _stakes(self, table: pd.DataFrame, classes: Integers, labels: list[Label]) -> Stakes:
        rarest = labels[len(labels) - 1 - int(np.bincount(classes)[::-1].argmin())]
        positive = rarest if self.positive is None else self.positive
        if positive not in labels:
            raise InputError(f"positive={positive!r} is not one of the classes {labels}.")
        return Stakes.of(self.costs or Costs(), table, classes, labels, positive)

    def _sample(self, classes: Integers) -> Integers:
        """Thinning a class shifts every block's odds alike, so the same columns matter."""
        sizes = np.bincount(classes)
        wanted = np.clip(ROWS_PER_RARE_ROW * (len(classes) - sizes.max()), MIN_SAMPLE, MAX_SAMPLE)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        return undersample(classes, np.minimum(sizes, wanted), random)

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.reduct_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def kept_positions(
    keep: Sequence[str] | None, table: pd.DataFrame, names: Sequence[str]
) -> Columns:
    """Where the columns that must stay stand among those that can be chosen."""
    wanted = dict.fromkeys([keep] if isinstance(keep, str) else keep or ())
    require_columns(wanted, table.columns, "the columns to keep")
    for name in wanted.keys() - set(names):
        raise InputError(f"The column {name!r} cannot be kept: it is left out, or is a time.")
    return [names.index(name) for name in wanted]
