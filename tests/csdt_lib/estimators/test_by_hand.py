"""The printed model, applied by a reader who sees nothing but the text, equals `predict`."""

import re

import pandas as pd
import pytest


class Reader:
    def __init__(self, text, names):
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

    def tree_leaf(self, row):
        """The one leaf whose conditions, and those above it, the row meets."""
        leaves, depth = [], 0
        for line in self.sections[0]:
            bars, condition, leaf = re.fullmatch(
                r"((?:\|  )*)(?:if (.*)|every row):(?: (.*) \([\d,]+ rows\))?", line
            ).groups()
            if len(bars) // 3 <= depth:
                met = condition is None or self.meets(row, condition)
                depth = len(bars) // 3 + met
                leaves += [leaf] if met and leaf else []
        (leaf,) = leaves
        pairs = (part.replace(" = ", " ").rpartition(" ") for part in leaf.split(", "))
        return {label: float(chance) for label, _, chance in pairs}

    def lines_met(self, row):
        """The points and words of each line of a scorecard that holds for the row."""
        lines = (re.fullmatch(r" *([-+]\d+)  (.*)", line).groups() for line in self.sections[0][1:])
        return [
            (int(points), words)
            for points, words in lines
            if all(self.meets(row, part.strip("()")) for part in words.split(" and "))
        ]

    def added_points(self, row):
        total = sum(points for points, _ in self.lines_met(row))
        formula = re.search("Then p = (.*): the odds", self.text)[1]
        return {"p": worked_out(formula.replace("^", "**"), {"total": total})}

    def decide(self, row, chances):
        if rule := re.search("Decide (.*) if (.*), else (.*), where p", self.text):
            return rule[1] if worked_out(rule[2], row | chances) else rule[3]
        expected = dict.fromkeys(chances, 0.0)
        for said, actual, cost in re.findall(
            r"ing (.*) for an actual (.*) costs (.*)\.", self.text
        ):
            expected[said] += chances[actual] * worked_out(cost, row)
        return min(expected, key=expected.get)


# For each form that is meant to be read: how a row's probabilities follow from the text.
CHANCES = {"tree": Reader.tree_leaf, "scorecard": Reader.added_points}


def spelled(value):
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def worked_out(arithmetic, row):
    return eval(re.sub("`(.*?)`", r"row['\1']", arithmetic), {"row": row}, row)


def test_the_printed_model_applied_by_hand_equals_predict(fitted, new_rows):
    model = fitted.model_
    if model.form == "boosted":
        pytest.skip("a black box is not applied by hand")
    reader = Reader(fitted.to_text(), new_rows.columns)
    rows = new_rows.to_dict("records")
    chances = [CHANCES[model.form](reader, row) for row in rows]
    shown = "p" if model.is_binary else model.positive
    assert [each[shown] for each in chances] == pytest.approx(model.risk(new_rows), rel=1e-12)
    decisions = [reader.decide(*pair) for pair in zip(rows, chances, strict=True)]
    assert decisions == [str(label) for label in fitted.predict(new_rows)]


def test_each_row_meets_its_own_rule_and_no_other(fitted, new_rows):
    model = fitted.model_
    if model.form != "tree":
        pytest.skip("only a tree gives each row one rule")
    reader, rules = Reader(fitted.to_text(), new_rows.columns), model.rules()
    table = new_rows[::3]
    for row, own in zip(table.to_dict("records"), model.rule_of(table), strict=True):
        met = [rule for rule in rules if all(reader.meets(row, each) for each in rule.conditions)]
        assert met == [rules[own]]
    assert model.score_rows(table)["reason"].tolist() == [
        rules[k].text for k in model.rule_of(table)
    ]


def test_a_scorecards_reason_is_the_three_lines_that_add_most(fitted, new_rows):
    model = fitted.model_
    if model.form != "scorecard":
        pytest.skip("only a scorecard has lines")
    reader, table = Reader(fitted.to_text(), new_rows.columns), new_rows[::3]
    for row, reason in zip(
        table.to_dict("records"), model.score_rows(table)["reason"], strict=True
    ):
        largest = sorted(reader.lines_met(row), key=lambda line: -line[0])[:3]
        raising = [f"{words} ({points:+})" for points, words in largest if points > 0]
        assert reason == ("; ".join(raising) or "nothing raises the risk")
