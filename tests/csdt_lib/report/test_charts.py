from csdt_lib.report.charts import Axis, Line, LineChart


def test_a_line_is_cut_where_it_leaves_the_axis():
    line = Line("diagonal", (0, 1), (0, 1), "floor")
    chart = LineChart("", Axis("", (0, 0.5), str), Axis("", (0, 1), str), [line])
    middle = (chart.top + chart.bottom) // 2
    assert chart.points(line) == f"{chart.left},{chart.bottom} {chart.right},{middle}"


def test_ticks_are_evenly_spaced_whatever_their_values():
    assert Axis("", (1, 2, 4, 8), str).marks(0, 30) == [(0, "1"), (10, "2"), (20, "4"), (30, "8")]
