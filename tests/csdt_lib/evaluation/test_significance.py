import numpy as np
import pytest
from scipy import stats

from csdt_lib.evaluation.significance import corrected_t, margin, paired_t, unpaired_t, wilson

FIRST, SECOND = [0.61, 0.55, 0.70, 0.64, 0.58], [0.57, 0.56, 0.62, 0.60, 0.51]


def as_ours(test):
    return pytest.approx((test.statistic, test.df, test.pvalue))


@pytest.mark.parametrize(("hits", "rows"), [(91, 100), (0, 7), (7, 7), (492, 284_807)])
def test_wilson_agrees_with_scipy(hits, rows):
    theirs = stats.binomtest(hits, rows).proportion_ci(method="wilson")
    assert wilson(hits / rows, rows) == pytest.approx(tuple(theirs))


def test_the_paired_and_welch_tests_agree_with_scipy():
    assert paired_t(FIRST, SECOND) == as_ours(stats.ttest_rel(FIRST, SECOND))
    welch = stats.ttest_ind(FIRST, SECOND[:3], equal_var=False)
    assert unpaired_t(FIRST, SECOND[:3], welch=True) == as_ours(welch)
    assert unpaired_t(FIRST, SECOND[:3])[:2] == pytest.approx((welch.statistic, 2))


def test_the_correction_widens_the_variance_by_the_overlap():
    expected = paired_t(FIRST, SECOND).t * np.sqrt((1 / 5) / (1 / 5 + 1 / 4))
    assert corrected_t(FIRST, SECOND, 1 / 4)[:2] == pytest.approx((expected, 4))


def test_equal_scores_or_one_score_give_no_test():
    assert paired_t(FIRST, FIRST) is paired_t([1], [2]) is unpaired_t([1, 1], [1, 1]) is None


def test_rows_of_one_unit_count_once_towards_the_margin():
    differences = np.random.default_rng(0).normal(size=100).repeat(4)
    by_row, by_card = (margin(differences, np.arange(400) // size) for size in (1, 4))
    assert by_card == pytest.approx(2 * by_row)
