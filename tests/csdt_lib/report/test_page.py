import base64
import hashlib
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from csdt_lib.report.formats import percent
from csdt_lib.report.page import render_report
from csdt_lib.run_record import Check

SCRIPT = "<script>alert(1)</script>"
ODD_LEVELS = ["{{x}}", "$x$", 'l\'été  "où"', "</td>&amp;"]
FLAT = {"fn": 9, "fp": 1}


class Page(HTMLParser):
    """What a browser would find: the elements, and the pieces of text in each section."""

    def __init__(self, record, model):
        super().__init__()
        self.html = render_report(record, model)
        self.elements, self.pieces, self.section = [], {}, None
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag in ("section", "nav", "footer"):
            self.section = dict(attrs).get("id")

    def handle_data(self, data):
        if data.strip():
            self.pieces.setdefault(self.section, []).append(data)

    def text(self, section):
        return " ".join(" ".join(self.pieces[section]).split())


def changed(model, **fields):
    return model.model_copy(update=fields)


def test_first_screen_gives_the_held_out_figures_and_the_costs(run):
    record, result = run[0], run[0].evaluation
    summary = Page(*run).text("summary")
    assert f"saves {result.money_saved:,.0f} against flagging every row" in summary
    assert "flagging every row costs 30,000" in summary
    assert f"Alerts raised {result.alerts:,.0f} " in summary
    assert f"Cases caught {result.recall:.1%}" in summary
    assert f"Money caught {result.money_caught:.1%}" in summary
    assert all(sentence in summary for sentence in (*record.costs, result.method))
    assert "The checks found no problem" in summary
    assert "simulated" not in summary


def test_simulated_data_is_announced_first_and_once(run):
    record, model = run
    notice = "The data is simulated: these figures say nothing about real payments."
    record = changed(record, data=changed(record.data, simulated=True), notes=("Mind.",))
    summary = Page(record, model).text("summary")
    assert summary.startswith(notice)
    assert summary.count(notice) == 1
    assert "Mind." in summary


def test_a_loss_and_a_failed_check_are_on_the_first_screen(run):
    record, model = run
    record = changed(
        record,
        checks=(Check(column="amount", description="has some values", passed=False),),
        evaluation=changed(record.evaluation, money_saved=-1234.0, baseline=0),
    )
    page = Page(record, model)
    assert "The model loses 1,234 against passing every row" in page.text("summary")
    assert page.text("summary").startswith("A data check failed: amount has some values.")
    assert "Needs attention" in page.text("summary")
    assert "failed has some values amount" in page.text("checks")


def test_confusion_cells_and_totals_are_in_their_places(run):
    (tn, fp), (fn, tp) = run[0].evaluation.classification.confusion
    text = Page(*run).text("confusion")
    assert f"{tp:,.0f} catches {fn:,.0f} misses 180 " in text
    assert f"{fp:,.0f} false alarms {tn:,.0f} rightful passes 5,820 " in text
    assert f"Total {tp + fp:,.0f} {fn + tn:,.0f} 6,000" in text


def test_the_tree_shows_every_leaf_and_the_rules_start_with_the_one_that_saves_most(run):
    record, model = run
    page = Page(record, model)
    leaves = [attrs for _, attrs in page.elements if attrs.get("class") == "node leaf"]
    assert len(leaves) == model.n_splits_ + 1 > 2
    rule, own = max(
        zip(model.rules(), record.evaluation.rules, strict=True), key=lambda n: n[1].money_saved
    )
    row = f"Money saved {model.rules().index(rule) + 1} {' and '.join(rule.conditions)} "
    assert row in page.text("rules")
    assert f"above {5 / rule.value:,.0f} {own.rows:,} {own.cover:.1%}" in page.text("rules")


def test_a_scorecard_shows_each_group_and_line_with_its_points(scorecard_run):
    record, model = scorecard_run
    page = Page(record, model)
    text = page.text("scorecard").replace("\N{MINUS SIGN}", "-")
    for rule, own in zip(model.rules(), record.evaluation.rules, strict=True):
        line = (
            f"{' and '.join(rule.conditions)} {rule.value:+.0f} {own.rows:,} {percent(own.cover)}"
        )
        assert (line in text) == bool(rule.value)
    assert "Flagged if amount is" in text
    most = max(rule.value for rule in model.rules())
    assert record.top_rules[0].value == most
    assert all(rule.value for rule in record.top_rules)
    assert not {"tree", "booster"} & set(page.pieces)


def test_the_price_of_readability_is_given_in_words_and_by_size(scorecard_run):
    page, comparison = Page(*scorecard_run), scorecard_run[0].evaluation.comparison
    assert "Readability costs" in page.text("summary")
    assert f"a scorecard of {scorecard_run[1].n_splits_} splits" in page.text("summary")
    for saved in (comparison.no_splits, *comparison.by_size, comparison.black_box):
        assert f"{saved.savings:.1%} {saved.money_saved:,.0f}" in page.text("readability")
    (section,) = re.findall(r'id="readability".*?</section>', page.html, re.S)
    assert section.count("<circle") == len([0, 1, 2, 4, 8])


def test_a_booster_shows_its_columns_and_no_rules(train, payments):
    chosen = {"ignore": ["payment_id", "card_id"], "reduce": False, "folds": 2}
    record, model = train(payments.head(1500), FLAT, "boosted", **chosen)
    page = Page(record, model)
    tested = [split.column for tree in model.trees for split in tree.splits]
    most = max(map(tested.count, set(tested)))
    first = next(iter(record.model.splits_by_column))
    assert f"Share of splits {first} {most:,} " in page.text("booster")
    assert tested.count(first) == most
    assert record.top_rules == ()
    assert not {"tree", "scorecard", "rules", "bands"} & set(page.pieces)


def test_savings_that_come_from_the_costs_alone_are_named_on_the_first_screen(train, payments):
    shuffled = payments.is_fraud.sample(frac=1, random_state=0).to_numpy()
    table = payments[["hour"]].assign(amount=np.resize([10] * 9 + [2000], 6000), is_fraud=shuffled)
    record, model = train(table, {"fn": "amount", "fp": 5, "tp": 5})
    summary, floor = Page(record, model).text("summary"), record.evaluation.comparison.no_splits
    assert record.evaluation.savings > 0.5
    assert f"each row's costs alone saves {floor.money_saved:,.0f}" in summary
    assert "Needs attention The model is not clearly better than deciding from the costs" in summary


def test_a_scorecard_without_lines_is_reported_for_what_it_is(train):
    table = pd.DataFrame({"x": 1.0, "is_fraud": np.arange(200) % 10 == 0}).astype({"is_fraud": int})
    page = Page(*train(table, {"fn": 0, "fp": 1}, "scorecard", folds=2))
    assert "No line is worth any points" in page.text("scorecard")
    assert "Money saved" in page.pieces["readability"]
    assert not re.search(r"\b(nan|None|inf)\b", page.html)


def test_flat_costs_mark_the_leaves_that_the_model_flags(train, payments):
    record, model = train(payments, FLAT, ignore=["payment_id", "card_id"], reduce=False)
    page = Page(record, model)
    marked = ['class="tag"' in leaf for leaf in re.findall(r"node leaf.*?</div>", page.html, re.S)]
    assert 0 < sum(marked) < len(marked)
    assert (np.array(marked)[model.rule_of(payments)] == (model.predict(payments) == 1)).all()
    assert "flagged when the risk is above 10.0%" in page.text("decision")


def test_a_fold_without_positives_shows_undefined_not_zero(run):
    record, model = run
    figures = ["savings", "precision", "recall", "money_caught", "auc", "average_precision"]
    empty = changed(record.evaluation.folds[0], positives=0, **dict.fromkeys(figures))
    page = Page(
        changed(record, evaluation=changed(record.evaluation, folds=(empty, record.evaluation))),
        model,
    )
    assert page.pieces["folds"].count("undefined") == len(figures)


@pytest.mark.parametrize("form", ["tree", "scorecard"])
def test_odd_names_and_levels_stay_text(train, form):
    level = np.resize([*ODD_LEVELS, *"abcdefghijk"], 600)
    table = pd.DataFrame({SCRIPT: level, "is_fraud": np.isin(level, ODD_LEVELS).astype(int)})
    record, model = train(table, FLAT, form, folds=2)
    page = Page(changed(record, notes=(SCRIPT,), data=changed(record.data, name=SCRIPT)), model)
    for section in {"tree": ["tree", "rules"], "scorecard": ["scorecard"]}[form]:
        assert all(text in "".join(page.pieces[section]) for text in (SCRIPT, *ODD_LEVELS))
    for section in ("summary", "checks", "reduction", "provenance"):
        assert SCRIPT in page.pieces[section]
    assert "<script" not in page.html


def test_level_tables_are_listed_whole_and_collapsed(train, run):
    random = np.random.default_rng(0)
    shop = random.integers(60, size=6000)
    is_fraud = random.random(6000) < np.where(shop % 2, 0.6, 0.02)
    table = pd.DataFrame({"shop": [f"<b>{n}" for n in shop], "is_fraud": is_fraud.astype(int)})
    record, model = train(table, FLAT, reduce=False)
    page, (bands,) = Page(record, model), model.level_tables()
    for band, levels in bands.bands.items():
        assert f"Band {band} {' , '.join(levels)}" in page.text("bands")
    assert f"Band {bands.default_band} Any other level" in page.text("bands")
    assert f"1 table of {bands.size} levels" in page.text("summary")
    without = record.evaluation.comparison.no_tables
    assert f"Without level tables, held-out savings are {without.savings:.1%}" in page.text("bands")
    assert all(attrs == {} for tag, attrs in page.elements if tag == "details")
    assert "bands" not in Page(*run).pieces


@pytest.mark.parametrize("name", ["run", "scorecard_run"])
def test_the_page_loads_nothing_and_its_policy_admits_only_its_own_style(request, name):
    page = Page(*request.getfixturevalue(name))
    (style,) = re.findall(r"<style>(.*?)</style>", page.html, re.S)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    (policy,) = (attrs["content"] for _, attrs in page.elements if "http-equiv" in attrs)
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
    assert not re.search(r"url\(|@import|https?:|<script", page.html)
    for _, attrs in page.elements:
        assert not {"src", "style"} & set(attrs)
        assert "href" not in attrs or attrs["href"].removeprefix("#") in page.pieces


def test_the_page_holds_no_ids_and_no_paths(run, payments):
    html = render_report(*run)
    assert not any(card in html for card in set(payments["card_id"]))
    assert "/home/ann" not in html


@pytest.mark.parametrize(
    ("costs", "settings", "expected"),
    [
        ({"fn": 0, "fp": 1}, {}, "Savings undefined"),
        ({"fn": 1, "fp": 5, "tp": 5}, {}, "The model raises no alerts."),
        ({"fn": 1000, "fp": 1}, {}, "against flagging every row"),
        (FLAT, {"estimation": "bootstrap", "rounds": 3}, "on its training rows"),
    ],
)
def test_a_model_with_no_split_is_reported_for_what_it_is(train, costs, settings, expected):
    table = pd.DataFrame({"x": 1.0, "is_fraud": np.arange(200) % 10 == 0}).astype({"is_fraud": int})
    page = Page(*train(table, costs, **settings))
    assert expected in page.text("summary")
    assert "only 20 cases" in page.text("summary")
    assert re.search("All rows 10.0% (flag|pass) 200 100% 10.0%", page.text("rules"))
    assert not re.search(r"\b(nan|None|inf)\b", page.html)


@pytest.mark.parametrize(
    ("model", "chosen", "sections"),
    [
        ("c50", {}, {"tree", "rules"}),
        ("c50", {"rules": True}, {"rule_set", "rules"}),
        ("adaboost", {}, {"booster"}),
    ],
)
def test_multiway_trees_rule_sets_and_ensembles_are_shown(train, payments, model, chosen, sections):
    table = payments.head(1500).drop(columns=["payment_id", "card_id"])
    page = Page(*train(table, FLAT, model, reduce=False, **chosen))
    assert set(page.pieces) & {"tree", "rule_set", "rules", "booster"} == sections
    assert not re.search(r"\b(nan|None|inf)\b", page.html)
