"""What all our classifiers share: input checks, and a frozen model that does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, estimator_html_repr
from sklearn.utils.validation import check_array, check_is_fitted

from csdt_lib.costs.costs import Costs
from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.checking import check_costs, prepare
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats, as_table

Estimator = TypeVar("Estimator")


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def with_parameters(cls: type[Estimator]) -> type[Estimator]:
    """Writes the `__init__` that scikit-learn asks for, from a class's fields and its bases'."""
    return dataclass(eq=False, repr=False, kw_only=True)(cls)


@with_parameters
class Classifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """The parameters that every classifier takes.

    costs: what each outcome costs; without them, errors are minimised.
    ignore: columns not to learn from. The costs may still name them.
    positive: the class that an alert is for; by default the rarer.
    monotone: `{column: 1}` if risk may only rise with a column, `-1` if it may only fall.
        The textbook trees and the ensembles do not take it.
    n_jobs: threads; by default all cores. The model does not depend on it.
    random_state: seeds the sampling and the inner folds.
    """

    costs: Costs | None = field(default=None, kw_only=False)
    ignore: Sequence[str] | None = None
    positive: Any = None
    monotone: Mapping[str, int] | None = field(default=None, init=False)
    n_jobs: int | None = None
    random_state: Any = 0
    checks_costs = True  # False for rows made from others, whose copies would look like a leak

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from a DataFrame or an array.

        A row of weight w counts as w rows. Rows of one group, such as a card, share an inner fold.
        """
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None.")
        self.check_options()
        table = _checked_table(X)
        training = prepare(
            table, y, sample_weight, groups, self.costs, self.ignore, self.positive, self.monotone
        )
        if self.checks_costs:
            check_costs(training)
        seed = check_random_state(self.random_state).randint(2**31)
        with Workers(self.n_jobs) as workers:
            self.model_ = self._fit_model(training, np.random.default_rng(seed), workers)
        self.classes_ = training.labels
        self.n_features_in_ = table.shape[1]
        self._names = list(table.columns)
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.array(self._names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def check_options(self) -> None:
        """Refuse parameters that make no sense together, without looking at any rows."""

    @abstractmethod
    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model: ...

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's cheapest decision."""
        decisions = self._model.decide(self._table(X), self.n_jobs)
        return self.classes_.take(decisions)

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of `classes_`, at the true base rate."""
        return self._model.predict_proba(self._table(X), self.n_jobs)

    @property
    def n_splits_(self) -> int:
        """The number of tests in the whole model."""
        return self._model.n_splits_

    @property
    def n_leaves_(self) -> int:
        """The leaves that training rows reached, in all of the model's trees."""
        return self._model.n_leaves_

    @property
    def n_rules_(self) -> int:
        """The rules in a rule set, or in all its trials; 0 for any other model."""
        return self._model.n_rules_

    def to_text(self) -> str:
        return self._model.to_text()

    def to_sql(self, dialect: str = "duckdb", table: str = "t", keep: tuple[str, ...] = ()) -> str:
        return self._model.to_sql(dialect, table, keep)

    def to_graphviz(self) -> str:
        return self._model.to_graphviz()

    def to_json(self) -> str:
        return self._model.to_json()

    def save(self, path: str | PathLike[str]) -> None:
        self._model.save(path)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, a fitted estimator draws its model."""
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        return self.model_._repr_html_() if hasattr(self, "model_") else estimator_html_repr(self)

    @property
    def _model(self) -> Model:
        check_is_fitted(self, "model_")
        return self.model_

    def _table(self, X: Any) -> pd.DataFrame:
        """A DataFrame is read by name; an array, by position."""
        table = _checked_table(X)
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            return table
        if table.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table.set_axis(self._names, axis="columns")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _checked_table(X: Any) -> pd.DataFrame:
    if hasattr(X, "columns"):
        return as_table(X)
    if isinstance(X, list) and np.asarray(X).dtype.kind == "U":
        X = np.asarray(X, dtype=object)  # keeps the numbers among the text
    return as_table(check_array(X, dtype=None, ensure_all_finite=False))
