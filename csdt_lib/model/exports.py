"""A readable model for other programs: its rules as data, and a drawing for Graphviz."""

import json
from collections.abc import Iterator
from typing import Any

from csdt_lib.errors import InputError
from csdt_lib.model.definition import Definition
from csdt_lib.model.rules import Branch, Rule
from csdt_lib.model.text import decision_rule, points_rule, reading_notes

RULES_FORMAT_VERSION = 1


def rules_text(model: Definition) -> str:
    """One line for each rule, with the most risk or points first."""
    lines = [f"if {rule.text}: {_says(model, rule)}" for rule in _rules(model)]
    return "\n".join([*lines, "", *_notes(model)]) + "\n"


def rules_json(model: Definition) -> str:
    def described(rule: Rule) -> dict[str, Any]:
        own = {"label": rule.label, "confidence": rule.confidence, "probability": rule.value}
        said = {"points": int(rule.value)} if model.form == "scorecard" else own
        return {"conditions": rule.conditions, "rows": rule.rows, **said}

    content = {
        "format_version": RULES_FORMAT_VERSION,
        "form": model.form,
        "positive": model.positive,
        "rules": list(map(described, _rules(model))),
        "notes": _notes(model),
    }
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def graphviz(model: Definition) -> str:
    """A tree as it branches. The lines of a scorecard or a rule set each hang from the root."""

    def drawn(branch: Branch) -> Iterator[str]:
        shape = "ellipse" if branch.children else "box"
        yield f"n{branch.node} [shape={shape}, label={_quoted(_says(model, branch))}]"
        for child in branch.children:
            yield f"n{branch.node} -> n{child.node} [label={_quoted(child.condition)}]"
            yield from drawn(child)

    rules = _rules(model)
    if model.form == "tree":
        lines = list(drawn(model.outline()))
    else:
        lines = ['root [label="every row"]']
        for number, rule in enumerate(rules):
            lines += [f"n{number} [shape=box, label={_quoted(_says(model, rule))}]"]
            lines += [f"root -> n{number} [label={_quoted(rule.text)}]"]
    caption = f"label={_quoted(decision_rule(model)[0])}"
    return "\n  ".join(["digraph model {", "rankdir=LR", caption, *lines]) + "\n}\n"


def _rules(model: Definition) -> list[Rule]:
    if not model.is_readable:
        raise InputError(
            f"A model of the form {model.form!r} has no rules to read. Export it as SQL."
        )
    rules = (rule for rule in model.rules() if rule.value or model.form != "scorecard")
    return sorted(rules, key=lambda rule: -rule.value)


def _notes(model: Definition) -> list[str]:
    combining = [points_rule(model)] if model.form == "scorecard" else []
    if model.voting:
        combining = ["Rules overlap and vote: the model's full text has their votes."]
    tables = ["The model's full text lists the levels in each band."] * bool(model.level_tables())
    return [*combining, *decision_rule(model), *reading_notes(model), *tables]


def _says(model: Definition, rule: Rule | Branch) -> str:
    said = f"{rule.label} {rule.confidence:g}"
    if model.form == "scorecard":
        said = f"{rule.value:+.0f} points"
    elif model.is_binary:
        said = f"p = {rule.value:g}"
    return f"{said} ({rule.rows:,.0f} rows)"


def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities inside a quoted label."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
