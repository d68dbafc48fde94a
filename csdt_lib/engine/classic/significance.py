"""The tests behind CHAID and QUEST. They give log p, as p itself is 0 on any large table."""

import math

import numpy as np
from scipy.special import betainc, betaln, chdtrc, gammaln

from csdt_lib.tables.columns import Floats

_TINY = 1e-290


def class_masses(sums: Floats, n_classes: int) -> Floats:
    """From a tally's statistics to the mass of each class in each entry."""
    masses = sums[:, 1 : 1 + n_classes].copy()
    masses[:, 0] -= masses[:, 1:].sum(axis=1)
    return np.where(masses > 1e-9, masses, 0.0)


def chi_square(tables: Floats) -> tuple[Floats, Floats]:
    """Pearson's statistic and its degrees of freedom, for tables on the last two axes."""
    lines, classes = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    expected = lines * classes / lines.sum(axis=-2, keepdims=True)
    statistic = ((tables - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=(-2, -1))
    return statistic, ((lines > 0).sum(axis=(-2, -1)) - 1) * ((classes > 0).sum(axis=(-2, -1)) - 1)


def chi_square_log_p(table: Floats) -> float:
    statistic, freedom = map(float, chi_square(table))
    if freedom < 1:
        return 0.0
    if (p := chdtrc(freedom, statistic)) > _TINY:
        return math.log(p)
    a, x = freedom / 2, statistic / 2
    return float(a * math.log(x) - x - gammaln(a) - math.log(x - a + 1))


def anova_log_p(values: Floats, masses: Floats) -> float:
    """Whether the classes' means differ. `values` broadcasts against entries by classes."""
    sizes = masses.sum(axis=0)
    between_freedom = np.count_nonzero(sizes) - 1
    within_freedom = sizes.sum() - between_freedom - 1
    if between_freedom < 1 or within_freedom <= 0:
        return 0.0
    means = class_means(values, masses)
    between = (sizes * (means - np.average(means, weights=sizes)) ** 2).sum()
    within = (masses * (values - means) ** 2).sum()
    if between <= 1e-24 * (sizes * means**2).sum():
        return 0.0
    a, b, x = within_freedom / 2, between_freedom / 2, max(within / (within + between), _TINY)
    if (p := betainc(a, b, x)) > _TINY:
        return math.log(p)
    tail = a * math.log(x) + b * math.log1p(-x) - math.log(a) - betaln(a, b)
    return float(tail - math.log1p(-x * (a + b) / (a + 1)))


def class_means(values: Floats, masses: Floats) -> Floats:
    return np.asarray((masses * values).sum(axis=0) / masses.sum(axis=0).clip(_TINY))
