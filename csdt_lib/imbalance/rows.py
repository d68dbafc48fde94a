"""Labelled, weighted rows that stay together through every split."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs, Label, plain
from csdt_lib.costs.stakes import Stakes
from csdt_lib.tables.columns import Flags, Floats, Integers
from csdt_lib.tables.drawing import inner_folds
from csdt_lib.tables.mapped import take_rows


@dataclass(frozen=True)
class Rows:
    features: pd.DataFrame
    labels: pd.Series
    weights: Floats | None = None
    groups: Integers | None = None  # rows of one group share an inner fold

    @property
    def codes(self) -> Integers:
        """Each row's position in `classes`."""
        return self._encoded[0]

    @property
    def classes(self) -> tuple[Label, ...]:
        """Sorted, as a model's are."""
        return self._encoded[1]

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.labels)) if self.weights is None else self.weights

    @property
    def class_weights(self) -> Floats:
        return np.bincount(self.codes, self.weights).astype(np.float64)

    def actual(self, positive: object) -> Flags:
        """Which rows are positive."""
        return (self.labels == positive).to_numpy(bool)

    def stakes(self, costs: Costs, positive: Label) -> Stakes:
        return Stakes.of(costs, self.features, self.codes, self.classes, positive, self.weights)

    def take(self, rows: Integers, times: Floats | None = None) -> "Rows":
        """Some of the rows, each standing for `times` rows if that is given."""
        weights = times
        if self.weights is not None:
            weights = self.weights[rows] * (1 if times is None else times)
        groups = None if self.groups is None else self.groups[rows]
        labels = take_rows(self.labels.to_frame(), rows).iloc[:, 0]
        labels.name = self.labels.name
        return Rows(take_rows(self.features, rows), labels, weights, groups)

    def without(self, left_out: Flags) -> "Rows":
        return self.take(np.flatnonzero(~left_out)) if left_out.any() else self

    def parts(self, count: int, seed: int, in_time_order: bool) -> Iterator[Flags]:
        """Equal parts of each class to hold out in turn: at random, or else the latest first."""
        folds: Integers
        if in_time_order:
            later = pd.Series(self.codes).groupby(self.codes).cumcount(ascending=False).to_numpy()
            folds = later * count // np.bincount(self.codes)[self.codes]
        else:
            folds = inner_folds(self.codes, self.groups, count, np.random.default_rng(seed))
        for part in (folds == fold for fold in range(count)):
            # A class that was held out whole could not be learnt.
            yield part & (np.bincount(self.codes, ~part) > 0)[self.codes]

    @cached_property
    def _encoded(self) -> tuple[Integers, tuple[Label, ...]]:
        codes, found = pd.factorize(self.labels)
        classes = [plain(label) for label in found]
        ranks = np.argsort(np.argsort(classes)).astype(np.min_scalar_type(len(classes)))
        return ranks[codes], tuple(sorted(classes))
