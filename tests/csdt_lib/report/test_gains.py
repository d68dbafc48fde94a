import numpy as np
import pytest

from csdt_lib.report import curves, gains


@pytest.mark.parametrize(("positives", "close_up"), [(12, [0.01]), (360, [0.2]), (3000, [])])
def test_the_close_up_suits_the_share_of_positives(run, positives, close_up):
    result = run[0].evaluation.model_copy(update={"positives": positives})
    charts = gains.charts(result, result.ranked.gains, in_money=False)
    assert [chart.x.ticks[-1] for chart in charts[:-2]] == [1, *close_up]
    assert charts[0].lines[-2].x == (0, positives / 6000, 1)


def test_the_charts_agree_with_the_decile_table(run):
    result = run[0].evaluation
    view, deciles = gains.View(result.ranked.gains, 0.03, span=1), result.ranked.deciles
    cumulative, each = view.ratio(view.gains.cases, view.gains.reviewed)
    assert cumulative.y[-1] == 1
    assert each.y[::2] == pytest.approx([decile.lift for decile in deciles], abs=1e-4)


def test_the_profit_peaks_where_it_is_marked_and_the_roi_is_profit_over_fees(run):
    result = run[0].evaluation
    *_, profit, roi = gains.charts(result, result.ranked.gains, in_money=True)
    peak = profit.callout
    assert peak.y == max(result.ranked.gains.profit)
    assert roi.lines[0].y[roi.lines[0].x.index(peak.x)] == pytest.approx(peak.y / (30_000 * peak.x))


def test_the_area_under_the_drawn_roc_is_the_auc(run):
    result = run[0].evaluation
    line = curves.roc(result, result.ranked.gains).lines[0]
    assert np.trapezoid(line.y, line.x) == pytest.approx(result.auc, abs=0.002)
