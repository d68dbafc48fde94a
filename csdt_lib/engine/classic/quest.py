"""QUEST: a significance test picks the column, and a quadratic discriminant places the cut."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine.classic.hunt import Division
from csdt_lib.engine.classic.nodes import SHARED
from csdt_lib.engine.classic.significance import (
    anova_log_p,
    chi_square_log_p,
    class_masses,
    class_means,
)
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.tables.columns import Flags, Floats

ALPHA = 0.05
_LARGEST = 1e150  # so that squares stay finite


@dataclass(frozen=True)
class _Column:
    """The entries that take part: of a number, the known values; of text, missing too."""

    first: int
    values: Floats | None
    masses: Floats

    @property
    def log_p(self) -> float:
        if len(self.masses) < 2:
            return math.inf
        if self.values is None:
            return chi_square_log_p(self.masses)
        return anova_log_p(self.values[:, None], self.masses)

    @property
    def levene_log_p(self) -> float:
        if self.values is None or len(self.masses) < 2:
            return math.inf
        values = self.values[:, None]
        return anova_log_p(np.abs(values - class_means(values, self.masses)), self.masses)


@dataclass
class Quest:
    is_text: Flags
    n_classes: int
    min_rows: float

    def __call__(self, tally: Tally, path: tuple[int, ...]) -> Division | None:
        columns = [self._column(tally, index) for index in range(len(self.is_text))]
        for index in self._ranked(columns):
            column = columns[index]
            places = _discriminant(column.masses) if column.values is None else column.values
            sizes = column.masses.sum(axis=1)
            for cut in _cuts(places, column.masses):
                is_right = places > cut
                if min(sizes[is_right].sum(), sizes[~is_right].sum()) >= self.min_rows - 1e-9:
                    branches = np.concatenate([[SHARED][: column.first], is_right]).astype(np.intp)
                    return Division(index, branches, cut=cut)
        return None

    def _column(self, tally: Tally, index: int) -> _Column:
        entries = tally.entries(index)
        first = int(not self.is_text[index] or tally.sums[entries.start, 0] == 0)
        values = (
            None if self.is_text[index] else tally.centres[entries][1:].clip(-_LARGEST, _LARGEST)
        )
        return _Column(first, values, class_masses(tally.sums[entries][first:], self.n_classes))

    def _ranked(self, columns: list[_Column]) -> list[int]:
        """The chosen column, then the others in case it cannot be cut."""
        log_ps = np.round([column.log_p for column in columns], 9)
        ranked = [int(each) for each in log_ps.argsort(kind="stable") if log_ps[each] < math.inf]
        if log_ps.min() >= math.log(ALPHA / len(columns)):
            spreads = np.round([column.levene_log_p for column in columns], 9)
            if spreads.min() < math.log(ALPHA / (len(columns) + (~self.is_text).sum())):
                ranked.insert(0, int(spreads.argmin()))
        return ranked


def _discriminant(masses: Floats) -> Floats:
    """Each level's place on the axis that parts the classes best."""
    masses = masses[:, masses.any(axis=0)]
    levels, classes = masses.sum(axis=1, keepdims=True), masses.sum(axis=0)
    residuals = (masses - levels * classes / classes.sum()) / np.sqrt(levels * classes)
    axis = np.linalg.svd(residuals, full_matrices=False)[0][:, :1]
    return np.asarray((axis / np.sqrt(levels))[:, 0])


def _cuts(places: Floats, masses: Floats) -> Iterator[float]:
    """Where the superclasses' weighted normal densities meet, then midway between their means."""
    masses = masses[:, masses.any(axis=0)]
    if masses.shape[1] < 2:
        return
    is_first = _superclass(class_means(places[:, None], masses), masses.sum(axis=0))
    sides = np.column_stack([masses[:, is_first].sum(axis=1), masses[:, ~is_first].sum(axis=1)])
    sizes, means = sides.sum(axis=0), class_means(places[:, None], sides)
    variances = class_means((places[:, None] - means) ** 2, sides)
    gap = means[1] - means[0]
    if variances.min() > 1e-24 * max(variances.max(), gap**2):
        # In steps from the first mean.
        first, second = variances
        odds = math.log(sizes[0] / sizes[1]) + math.log(second / first) / 2
        roots = np.roots(
            [first - second, -2 * first * gap, first * gap**2 + 2 * first * second * odds]
        )
        if len(real := roots[np.isreal(roots)].real):
            yield _short(means[0] + real[np.abs(real).argmin()], places)
    yield _short(means.mean(), places)


def _superclass(means: Floats, sizes: Floats) -> Flags:
    """Two-means on the classes' means; the first class's side is the first superclass."""
    if np.ptp(means) <= 1e-12 * np.abs(means).max():
        is_low = np.arange(len(means)) == sizes.argmax()
    else:
        is_low = means < means.min() / 2 + means.max() / 2
        for _ in means:
            centres = (np.average(means[each], weights=sizes[each]) for each in (is_low, ~is_low))
            is_low = means < sum(centres) / 2
    return np.asarray(is_low == is_low[0])


def _short(cut: float, places: Floats) -> float:
    rounded = (float(f"{cut:.{digits}g}") for digits in range(6, 18))
    return next(each for each in rounded if ((places > each) == (places > cut)).all())
