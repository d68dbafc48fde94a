from csdt_lib.report import summary
from csdt_lib.report.page import render_report

COSTS = {"fn": "amount", "fp": 5, "tp": 5}


def test_a_leak_stands_first_and_bars_the_run_until_it_is_ignored_or_allowed(train, payments):
    table = payments[["amount", "hour", "is_fraud"]].assign(**{"[x](y)": payments.is_fraud})
    record, model = train(table, COSTS)
    html = render_report(record, model)
    assert len(record.objections) == 1
    assert html.index("Suspected leak: &#39;[x](y)&#39; alone explains 100%") < html.index("<h1>")
    assert r"Suspected leak\: \'\[x\]\(y\)\'" in summary.as_markdown(record)
    assert not any(
        train(table, COSTS, **{way: ["[x](y)"]})[0].objections for way in ("ignore", "allow")
    )


def test_current_decisions_that_do_as_well_are_a_concern(train, payments):
    table = payments[["amount", "hour", "is_fraud"]].assign(now=payments.is_fraud == 1)
    record, _ = train(table, COSTS, current="now", ignore=["now"])
    assert "not clearly better than the current decisions" in " ".join(summary.concerns(record))
    best = summary.bars(record)[-1]
    assert (best.name, best.saved.recall, best.start + best.length) == ("Current decisions", 1, 1)


def test_many_classes_get_accuracy_and_no_alerts(many_classes_run):
    record, model = many_classes_run
    html = render_report(record, model)
    assert f"is right on <em>{record.evaluation.accuracy:.1%}</em>" in html
    assert "alert" not in html[html.index("<main>") :].lower()
