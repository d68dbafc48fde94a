import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from csdt_lib.report.notebook import model_html
from csdt_lib.report.page import render_report

SCRIPT = "<script>alert(1)</script>"
ODD_LEVELS = ["{{x}}", "$x$"]
LONG_NAME = "a_very_long_column_name_" * 4
CHARTS = {"Gains", "Lift", "Response", "Profit", "ROI", "ROC", "Precision and recall"}
CHARTS |= {"Calibration", "Cost against threshold", "Savings under wrong costs"}
CHARTS |= {"Money saved over time", "Alerts over time"}

# Whatever pokes out of the page, unless its table scrolls; and chart text outside its chart.
CLIPPED = """() => {
  const pokesOut = (inner, outer) => {
    const [a, b] = [inner, outer].map(each => each.getBoundingClientRect());
    return a.width && (a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1
                       || a.bottom > b.bottom + 1);
  };
  const all = selector => [...document.querySelectorAll(selector)];
  all("details").forEach(each => each.open = true);
  return [
    ...all("body *:not(.wide *)").filter(e => pokesOut(e, document.body)),
    ...all(".chart text").filter(e => pokesOut(e, e.ownerSVGElement)),
    ...all("td, th, dd, p, li").filter(e => e.scrollWidth > e.clientWidth + 1),
  ].map(each => each.outerHTML.slice(0, 100));
}"""
SCROLLING = (
    "[...document.querySelectorAll('.wide')].filter(e => e.scrollWidth > e.clientWidth).length"
)
DRAWN = """() => [...document.querySelectorAll(".chart")].map(chart => [
  chart.querySelector("figcaption").textContent,
  [...chart.querySelectorAll("polyline")].map(
    line => getComputedStyle(line).stroke == "none" ? 0 : line.getTotalLength()),
])"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page from a file. It must ask for nothing else, and neither log nor alert."""
    path, page, events = tmp_path / "report.html", browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(str(happened)))
    page.on("request", lambda request: events.append(request.url))

    def open_at(html, width):
        path.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_at
    page.close()
    assert events == [path.as_uri()]


@pytest.fixture(scope="module")
def odd_run(train, payments):
    level = np.where(payments.is_fraud, "{{x}}", np.resize(["$x$", "b", "c"], len(payments)))
    level[::40] = "{{x}}"
    table = payments[["amount", "card_id", "is_fraud"]].assign(
        **{SCRIPT: level, LONG_NAME: payments.hour},
        at=pd.date_range("2026-03-01", "2026-05-01", periods=len(payments)),
    )
    in_time = {"time": "at", "label_delay": "7d", "group": "card_id", "ignore": ["card_id"]}
    costs = {"fn": "amount", "fp": 5, "tp": 5}
    return train(table, costs, **in_time, segment=[SCRIPT, LONG_NAME], reduce=False)


@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize("name", ["odd_run", "scorecard_run", "many_classes_run"])
def test_every_chart_is_drawn_and_nothing_is_clipped(show, request, name, width):
    page = show(render_report(*request.getfixturevalue(name)), width)
    charts = {title.partition(":")[0]: lines for title, lines in page.evaluate(DRAWN)}
    assert (CHARTS if name == "odd_run" else {"Calibration"}) <= set(charts)
    assert all(min(lines) > 10 for lines in charts.values())
    assert page.evaluate(CLIPPED) == []
    assert width < 1280 or page.evaluate(SCROLLING) == 0


def test_odd_names_and_levels_show_as_text(show, odd_run):
    page = show(render_report(*odd_run), 1280)
    assert f'{SCRIPT} is "{{{{x}}}}"' in page.inner_text("#tree")
    assert all(text in page.inner_text("#segments") for text in (SCRIPT, *ODD_LEVELS))
    assert page.locator("script").count() == 0


def test_the_first_screen_fits_a_laptop_and_the_page_prints_whole(show, scorecard_run):
    page = show(render_report(*scorecard_run), 1280)
    findings = page.locator(".findings").bounding_box()
    assert findings["y"] + findings["height"] < 800
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 673, "height": 800})  # A4, within its margins
    assert (page.evaluate(CLIPPED), page.evaluate(SCROLLING)) == ([], 0)


def test_a_notebook_shows_the_drawn_tree(show, odd_run):
    model = odd_run[1]
    frame = show(model_html(model), 900).frame_locator("iframe")
    assert frame.locator(".leaf").count() == len(model.rules())
    assert SCRIPT in frame.locator(".tree").inner_text()
