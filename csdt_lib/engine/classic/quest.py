"""QUEST: a significance test picks the column, and a quadratic discriminant places the cut."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from csdt_lib.engine.binning import BIN_LIMIT
from csdt_lib.engine.classic.hunt import Division
from csdt_lib.engine.classic.nodes import SHARED
from csdt_lib.engine.classic.significance import chi_square_log_p, class_masses, f_log_p
from csdt_lib.engine.classic.tally import Tally
from csdt_lib.engine.compiling import allocating_kernel, inner
from csdt_lib.tables.columns import Flags, Floats, Integers

ALPHA = 0.05
_LARGEST = 1e50  # so that products of squares stay finite


@dataclass
class Quest:
    """Of a number, only the known values take part. Of text, missing is a level."""

    is_text: Flags
    n_classes: int
    min_rows: float

    def __call__(self, tally: Tally, path: tuple[int, ...]) -> Division | None:
        starts = tally.starts
        masses = class_masses(tally.sums[: starts[-1]], self.n_classes)
        masses[starts[:-1][~self.is_text]] = 0
        values = _tamed(tally.centres[: starts[-1]].copy(), starts)
        for column in self._ranked(starts, values, masses):
            own = masses[tally.entries(column)]
            first = int(not own[0].any())
            places = (
                _discriminant(own[first:])
                if self.is_text[column]
                else values[tally.entries(column)][1:]
            )
            sizes = own[first:].sum(axis=1)
            for cut in _cuts(places, own[first:]):
                is_right = places > cut
                if min(sizes[is_right].sum(), sizes[~is_right].sum()) >= self.min_rows - 1e-9:
                    branches = np.concatenate([[SHARED][:first], is_right]).astype(np.intp)
                    return Division(column, branches, cut=cut)
        return None

    def _ranked(self, starts: Integers, values: Floats, masses: Floats) -> list[int]:
        """The chosen column, then the others in case it cannot be cut."""
        figures = np.empty((2, 4, len(self.is_text)))
        log_ps = _test_columns(starts, self.is_text, values, masses, figures)
        means, spreads = np.where(
            self.is_text, [log_ps, log_ps * 0], f_log_p(*figures.swapaxes(0, 1))
        ).round(9)
        varies = np.add.reduceat(masses.any(axis=1), starts[:-1], dtype=np.intp) > 1
        ranked = [each for each in means.argsort(kind="stable").tolist() if varies[each]]
        n_columns, n_numbers = len(means), int((~self.is_text).sum())
        if means.min() >= math.log(ALPHA / n_columns) and spreads.min() < math.log(
            ALPHA / (n_columns + n_numbers)
        ):
            ranked.insert(0, int(spreads.argmin()))
        return ranked


@allocating_kernel
def _test_columns(
    starts: Integers, is_text: Flags, values: Floats, masses: Floats, figures: Floats
) -> Floats:
    """The log p of each text column; and for each number, what `f_log_p` needs to test the
    classes' means and then, as Levene does, their distances from those means.
    """
    log_ps, lines, size = np.zeros(len(is_text)), np.empty(BIN_LIMIT), masses.shape[1]
    sizes, means, reaches = np.empty(size), np.empty(size), np.empty(size)
    for column in range(len(is_text)):
        own, x = masses[starts[column] : starts[column + 1]], values[starts[column] :]
        if is_text[column]:
            log_ps[column] = chi_square_log_p(own, lines)
        squares = 0.0
        for each in range(size):
            weight = total = reach = 0.0
            for entry in range(1, len(own)):
                weight, total = (
                    weight + own[entry, each],
                    total + own[entry, each] * (x[entry] - x[1]),
                )
            mean = total / weight if weight else 0.0
            for entry in range(1, len(own)):
                reach += own[entry, each] * abs(x[entry] - x[1] - mean)
                squares += own[entry, each] * (x[entry] - x[1] - mean) ** 2
            sizes[each], means[each], reaches[each] = (
                weight,
                mean,
                reach / weight if weight else 0.0,
            )
        _summarise(sizes, means, squares, figures[0, :, column])
        for each in range(size):
            squares -= sizes[each] * reaches[each] ** 2
        _summarise(sizes, reaches, max(squares, 0.0), figures[1, :, column])
    return log_ps


@inner
def _summarise(sizes: Floats, means: Floats, within: float, out: Floats) -> None:
    n_rows = total = between = n_groups = 0.0
    for each in range(len(sizes)):
        n_rows, total = n_rows + sizes[each], total + sizes[each] * means[each]
        n_groups += sizes[each] > 0
    for each in range(len(sizes)):
        between += sizes[each] * (means[each] - total / n_rows) ** 2
    is_rounding = not between > 1e-24 * total * total / n_rows
    out[0], out[1], out[2], out[3] = 0.0 if is_rounding else between, within, n_groups, n_rows


def _tamed(values: Floats, starts: Integers) -> Floats:
    """An infinite value counts as the column's most extreme finite one."""
    values[starts[:-1]] = 0
    for entry in np.flatnonzero(np.abs(values) > _LARGEST):
        column = int(starts.searchsorted(entry, "right")) - 1
        own = values[starts[column] + 1 : starts[column + 1]]
        finite = own[np.abs(own) <= _LARGEST]
        own[:] = own.clip(*((finite.min(), finite.max()) if len(finite) else (0, 0)))
    return values


def _class_means(values: Floats, masses: Floats) -> Floats:
    return np.asarray((masses * values).sum(axis=0) / masses.sum(axis=0))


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
    is_first = _superclass(_class_means(places[:, None], masses), masses.sum(axis=0))
    sides = np.column_stack([masses[:, is_first].sum(axis=1), masses[:, ~is_first].sum(axis=1)])
    sizes, means = sides.sum(axis=0), _class_means(places[:, None], sides)
    variances = _class_means((places[:, None] - means) ** 2, sides)
    gap = means[1] - means[0]
    if variances.min() > 1e-24 * max(variances.max(), gap**2):
        # In steps from the first mean.
        first, second = variances
        odds = math.log(sizes[0] / sizes[1]) + math.log(second / first) / 2
        half, constant = first * gap, first * gap**2 + 2 * first * second * odds
        # Of (first - second) x^2 - 2 half x + constant, the root nearest to 0.
        if (square := half**2 - (first - second) * constant) >= 0 and (half or square):
            yield _short(means[0] + constant / (half + math.copysign(square**0.5, half)), places)
    yield _short(means.mean(), places)


def _superclass(means: Floats, sizes: Floats) -> Flags:
    """Two-means on the classes' means; the first class's side is the first superclass."""
    if len(means) == 2:
        return np.array([True, False])
    if np.ptp(means) <= 1e-12 * np.abs(means).max():
        is_low = np.arange(len(means)) == sizes.argmax()
    else:
        is_low = means < means.min() / 2 + means.max() / 2
        for _ in means:
            centres = (means[each] @ sizes[each] / sizes[each].sum() for each in (is_low, ~is_low))
            was_low, is_low = is_low, means < sum(centres) / 2
            if (is_low == was_low).all():
                break
    return np.asarray(is_low == is_low[0])


def _short(cut: float, places: Floats) -> float:
    rounded = (float(f"{cut:.{digits}g}") for digits in range(6, 18))
    return next(each for each in rounded if ((places > each) == (places > cut)).all())
