import pytest

from csdt_lib.evaluation.results import Gains
from csdt_lib.report import gains


@pytest.mark.parametrize(("positives", "spans"), [(12, [0.01, 1]), (360, [0.25, 1]), (3000, [1])])
def test_the_close_up_suits_the_share_of_positives(run, positives, spans):
    charts = gains.charts(run[0].evaluation.model_copy(update={"positives": positives}))
    assert [chart.x.ticks[-1] for chart in charts] == spans
    assert charts[0].lines[-2].x == (0, positives / 6000, 1)


@pytest.mark.parametrize(
    ("money", "labels", "at_a_tenth"),
    [
        ((0, 0.9, 1), ["Cases caught", "Money caught"], 0.9),
        ((0, 0.6, 1), ["Cases and money caught"], 0.6),
        (None, ["Cases caught"], None),
    ],
)
def test_money_has_its_own_line_only_when_it_differs(run, money, labels, at_a_tenth):
    curves = Gains(reviewed=(0, 0.1, 1), cases=(0, 0.6, 1), money=money)
    result = run[0].evaluation.model_copy(update={"gains": curves})
    assert [line.label for line in gains.charts(result)[0].lines[:-2]] == labels
    assert (0.1, 600, 0.6, at_a_tenth) in gains.readings(result)
