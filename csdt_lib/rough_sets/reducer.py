"""The rough-set reduct as a scikit-learn selector."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from csdt_lib.errors import InputError
from csdt_lib.rough_sets.blocks import dependency
from csdt_lib.rough_sets.discretise import discretise
from csdt_lib.rough_sets.search import find_reduct
from csdt_lib.tables.columns import Flags

MAX_ROWS_PER_CLASS = 20_000


class RoughSetReducer(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep a minimal set of columns whose blocks predict the class of held-out rows.

    It takes DataFrames as they are (text, categories, booleans, nulls) or arrays, and any
    number of classes. Where no column clearly helps, it keeps none. A class of more than 20,000
    rows is sampled, by `random_state`.

    After `fit`, `reduct_` holds the kept columns' positions in the order of choice, and
    `dependency_` their rough-set dependency on the rows searched.

    >>> table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 4)), columns=[*"abcd"])
    >>> RoughSetReducer().fit(table, table.b ^ table.d).get_feature_names_out().tolist()
    ['b', 'd']
    """

    def __init__(self, random_state: int | np.random.RandomState | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        table, classes = self._validated(X, y)
        rows = self._sample(classes)
        codes = discretise(table.take(rows), classes[rows])
        self.reduct_ = find_reduct(codes, classes[rows])
        self.dependency_ = dependency(codes[self.reduct_], classes[rows])
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns. A DataFrame stays one, so text and nulls pass through unchanged."""
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        support = self.get_support()
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.loc[:, support]

    def _validated(self, X: Any, y: Any) -> tuple[pd.DataFrame, NDArray[np.intp]]:
        is_frame = isinstance(X, pd.DataFrame)
        X, y = validate_data(
            self, X, y, skip_check_array=is_frame, dtype=None, ensure_all_finite=False
        )
        labels = column_or_1d(y, warn=True)
        check_consistent_length(X, labels)
        classes, names = pd.factorize(labels)
        if (classes < 0).any():
            raise InputError("Some rows have no label. Leave them out before reducing the columns.")
        if len(names) < 2:
            raise InputError("The labels hold one class at most, so no column can tell them apart.")
        check_classification_targets(labels)
        return X if is_frame else pd.DataFrame(X, copy=False).infer_objects(), classes

    def _sample(self, classes: NDArray[np.intp]) -> NDArray[np.intp]:
        """Thinning a class shifts every block's odds alike, so the same columns matter."""
        chance = MAX_ROWS_PER_CLASS / np.bincount(classes)
        draws = check_random_state(self.random_state).random_sample(len(classes))
        return np.flatnonzero(draws < chance[classes])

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
