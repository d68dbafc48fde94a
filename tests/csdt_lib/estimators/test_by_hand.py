"""The printed model, applied by a reader who sees nothing but the text, equals `predict`."""

import re
from collections import Counter
from functools import cached_property

import pandas as pd
import pytest


class Reader:
    def __init__(self, model, names):
        text, self.classes = model.to_text(), list(map(str, model.classes))
        self.text, self.names = text, sorted(names, key=len, reverse=True)
        self.sections = [section.splitlines() for section in text.split("\n\n")]

    def cell(self, row, name):
        value = row[name]
        if isinstance(value, str):
            value = value.strip() or None
        if not pd.isna(value):
            return value
        fill = re.search(rf"(?:count as:|,) {re.escape(name)} (\S+)[,.](?:\s|$)", self.text)
        return fill and {"true": True, "false": False}.get(fill[1], fill[1])

    def band(self, name, by, level):
        title = re.escape(f"Bands of {name} by {by}")
        pattern = rf"{title}; any other level is in band (\d):((?:\n  .*)*)"
        default, listed = re.search(pattern, self.text).groups()
        found = (line for line in listed.splitlines() if f'"{level}"' in line)
        return int(next(found, f"  band {default}")[7])

    def meets(self, row, condition):
        low, rest = re.fullmatch(r"(?:([-+.\de]+) < )?(.*)", condition).groups()
        name = next(name for name in self.names if rest.startswith(f"{name} "))
        value, test = self.cell(row, name), rest.removeprefix(f"{name} ")
        if bands := re.fullmatch(r"is in bands? (\d)(?: to (\d))? by (.*)", test):
            band = self.band(name, bands[3], spelled(value))
            return int(bands[1]) <= band <= int(bands[2] or bands[1])
        if value is None:
            if "takes every branch" in self.text:
                return False
            says_missing = test.endswith("missing")
            return not says_missing if test.startswith("is not") else says_missing
        test = re.sub(" n?or missing$", "", test)
        if levels := re.fullmatch(r'is (not )?(?:in \{"(.*)"\}|"(.*)")', test):
            return (spelled(value) in (levels[2] or levels[3]).split('", "')) != bool(levels[1])
        match test.split():
            case ["<=", high]:
                return float(value) <= float(high) and (low is None or float(value) > float(low))
            case [">", cut]:
                return float(value) > float(cut)
            case ["is", "true" | "false" as word]:
                return bool(value) == (word == "true")
        return {"is missing": False, "is not missing": True}[test]

    @cached_property
    def branches(self):
        """The printed tree, as lists of (condition, leaf's chances, rows, branches below)."""
        stack = [[]]
        for line in self.sections[0]:
            bars, condition, leaf, rows = re.fullmatch(
                r"((?:\|  )*)(?:if (.*)|every row):(?: (.*) \((?:cover )?([\d,.]*\d)[ ,].*\))?",
                line,
            ).groups()
            stack[len(bars) // 3 + 1 :] = [[]]
            stack[-2].append((condition, leaf, float((rows or "0").replace(",", "")), stack[-1]))
        return stack[0]

    def tree_leaf(self, row, branches=None):
        """The one branch that the row meets or, where it meets none, all of them by their rows."""
        branches = branches or self.branches
        met = [each for each in branches if each[0] is None or self.meets(row, each[0])]
        assert len(met) == 1 or (not met and "takes every branch" in self.text)
        sizes = [1] if met else list(map(rows_below, branches))
        chances = Counter()
        for (_, leaf, _, below), size in zip(met or branches, sizes, strict=True):
            for label, chance in (listed(leaf) if leaf else self.tree_leaf(row, below)).items():
                chances[label] += chance * size / sum(sizes)
        return chances

    def holds(self, row, words):
        return all(self.meets(row, part.strip("()")) for part in words.split(" and "))

    def counted_votes(self, row):
        rules = re.findall(r"Rule \d+: if (.*)\n  then (.*), vote (\S+)", self.text)
        default = listed(re.search("If no rule holds: (.*)", self.text)[1])
        votes = [(label, float(vote)) for words, label, vote in rules if self.holds(row, words)]
        if not votes:
            return default
        doubt = re.search("class, and (.*) to every class", self.text)[1]
        sums = dict.fromkeys(self.classes, sum(worked_out(doubt, {"vote": v}) for _, v in votes))
        for label, vote in votes:
            sums[label] += vote
        if weights := re.search("by its weight: (.*)\\.", self.text):
            pattern = "{} ([-\\d.e]+)"
            sums = {
                label: total / float(re.search(pattern.format(re.escape(label)), weights[1])[1])
                for label, total in sums.items()
            }
        shares = {label: total / sum(sums.values()) for label, total in sums.items()}
        positive = re.search("p is the probability of (.*)\\.", self.text)
        return {"p": shares[positive[1]]} if positive else shares

    def lines_met(self, row):
        """The points and words of each line of a scorecard that holds for the row."""
        lines = (re.fullmatch(r" *([-+]\d+)  (.*)", line).groups() for line in self.sections[0][1:])
        return [(int(points), words) for points, words in lines if self.holds(row, words)]

    def added_points(self, row):
        total = sum(points for points, _ in self.lines_met(row))
        formula = re.search("Then p = (.*): the odds", self.text)[1]
        return {"p": worked_out(formula.replace("^", "**"), {"total": total})}

    def decide(self, row, chances):
        if rule := re.search("Decide (.*) if (.*), else (.*), where p", self.text):
            return rule[1] if worked_out(rule[2], row | dict(chances)) else rule[3]
        expected = dict.fromkeys(self.classes, 0.0)
        for said, actual, cost in re.findall(
            r"ing (.*) for an actual (.*) costs (.*)\.", self.text
        ):
            expected[said] += chances.get(actual, 0) * worked_out(cost, row)
        return min(expected, key=expected.get)


# For each form that is meant to be read: how a row's probabilities follow from the text.
CHANCES = {
    "tree": Reader.tree_leaf,
    "scorecard": Reader.added_points,
    "rules": Reader.counted_votes,
}


def listed(chances):
    pairs = (part.replace(" = ", " ").rpartition(" ") for part in chances.split(", "))
    return {label: float(chance) for label, _, chance in pairs}


def rows_below(branch):
    return branch[2] + sum(map(rows_below, branch[3]))


def spelled(value):
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def worked_out(arithmetic, row):
    return eval(re.sub("`(.*?)`", r"row['\1']", arithmetic), {"row": row}, row)


def test_the_printed_model_applied_by_hand_equals_predict(fitted, new_rows):
    model = fitted.model_
    if not model.is_readable:
        pytest.skip("a black box is not applied by hand")
    reader = Reader(model, new_rows.columns)
    rows = new_rows.to_dict("records")
    chances = [CHANCES[model.form](reader, row) for row in rows]
    shown = "p" if model.is_binary else model.positive
    assert [each.get(shown, 0) for each in chances] == pytest.approx(model.risk(new_rows), rel=1e-9)
    decisions = [reader.decide(*pair) for pair in zip(rows, chances, strict=True)]
    assert decisions == [str(label) for label in fitted.predict(new_rows)]


def test_each_row_meets_its_own_rule_and_no_other(fitted, new_rows):
    model = fitted.model_
    if model.form != "tree":
        pytest.skip("only a tree gives each row one rule")
    reader, rules = Reader(model, new_rows.columns), model.rules()
    table = new_rows[::3]
    for row, own in zip(table.to_dict("records"), model.rule_of(table), strict=True):
        met = [rule for rule in rules if all(reader.meets(row, each) for each in rule.conditions)]
        assert met == ([] if own < 0 else [rules[own]])
    for reason, own in zip(model.score_rows(table)["reason"], model.rule_of(table), strict=True):
        assert reason.endswith(" is unknown") if own < 0 else reason == rules[own].text


def test_a_scorecards_reason_is_the_three_lines_that_add_most(fitted, new_rows):
    model = fitted.model_
    if model.form != "scorecard":
        pytest.skip("only a scorecard has lines")
    reader, table = Reader(model, new_rows.columns), new_rows[::3]
    for row, reason in zip(
        table.to_dict("records"), model.score_rows(table)["reason"], strict=True
    ):
        largest = sorted(reader.lines_met(row), key=lambda line: -line[0])[:3]
        raising = [f"{words} ({points:+})" for points, words in largest if points > 0]
        assert reason == ("; ".join(raising) or "nothing raises the risk")
