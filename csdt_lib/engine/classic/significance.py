"""The tests behind CHAID and QUEST. They give log p, as p itself is 0 on any large table."""

import math

import numpy as np
from scipy.special import betainc, betaln

from csdt_lib.engine.compiling import inner
from csdt_lib.tables.columns import Floats

_TINY = 1e-290


def class_masses(sums: Floats, n_classes: int) -> Floats:
    """From a tally's statistics to the mass of each class in each entry."""
    masses = sums[:, 1 : 1 + n_classes].copy()
    masses[:, 0] -= masses[:, 1:].sum(axis=1)
    return np.where(masses > 1e-9, masses, 0.0)


@inner
def chi_square_log_p(table: Floats, lines: Floats) -> float:
    """Pearson's test of a table of groups by classes. `lines` is room for each group's size."""
    whole, n_lines = 0.0, 0
    for line in range(len(table)):
        lines[line] = 0.0
        for each in range(table.shape[1]):
            lines[line] += table[line, each]
        whole, n_lines = whole + lines[line], n_lines + (lines[line] > 0)
    statistic, n_classes = 0.0, 0
    for each in range(table.shape[1]):
        size = 0.0
        for line in range(len(table)):
            size += table[line, each]
        n_classes += 1 if size > 0 else 0
        for line in range(len(table)):
            expected = lines[line] * size / whole
            if expected > 0:
                statistic += (table[line, each] - expected) ** 2 / expected
    return _log_tail(statistic / 2, (n_lines - 1) * (n_classes - 1))


@inner
def _log_tail(x: float, freedom: int) -> float:
    """For whole degrees of freedom the tail is a finite sum, which logs keep from underflowing."""
    if freedom < 1 or x <= 0:
        return 0.0
    log_p = -math.inf
    if freedom % 2:
        log_p = math.log(math.erfc(math.sqrt(x))) if x < 600 else -x - math.log(math.pi * x) / 2
    for step in range(freedom // 2):
        power = step + freedom % 2 / 2
        term = power * math.log(x) - x - math.lgamma(power + 1)
        log_p = max(log_p, term) + math.log1p(math.exp(-abs(log_p - term)))
    return min(log_p, 0.0)


def f_log_p(between: Floats, within: Floats, n_groups: Floats, n_rows: Floats) -> Floats:
    """The analysis of variance, from the sums of squares between and within the groups."""
    is_defined = (n_groups > 1) & (n_rows > n_groups) & (between > 0)
    with np.errstate(all="ignore"):
        a, b, x = (
            (n_rows - n_groups) / 2,
            (n_groups - 1) / 2,
            (within / (within + between)).clip(_TINY),
        )
        p = betainc(a, b, x)
        tail = (
            a * np.log(x) + b * np.log1p(-x) - np.log(a - x * a * (a + b) / (a + 1)) - betaln(a, b)
        )
        return np.where(is_defined, np.where(p > _TINY, np.log(p), tail), 0.0)
