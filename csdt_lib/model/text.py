"""The whole model in words, complete enough to apply by hand."""

import math
from collections import Counter
from collections.abc import Iterator

from csdt_lib.model.conditions import number_text
from csdt_lib.model.definition import Definition
from csdt_lib.model.rules import Branch


def to_text(model: Definition) -> str:
    if model.form == "boosted":
        sections = [_black_box(model), decision_rule(model)]
    else:
        body = [_tree(model)] if model.form == "tree" else [_points(model), [points_rule(model)]]
        sections = [*body, decision_rule(model), reading_notes(model), _level_tables(model)]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def decision_rule(model: Definition) -> list[str]:
    """How a probability becomes a decision."""
    if not model.is_binary:
        cells = model.costs.describe(None, None)
        return ["Decide the class of least expected cost; on a tie, the first.", *_indented(cells)]
    costs = model.costs
    gain, loss = _difference(costs.fn, costs.tp), _difference(costs.fp, costs.tn)
    return [
        f"Decide {model.positive} if p * {gain} > (1 - p) * {loss}, else {model.negative}, "
        f"where p is the probability of {model.positive}."
    ]


def points_rule(model: Definition) -> str:
    """How a scorecard's total becomes a probability."""
    doubling = number_text(round(math.log(2) / model.scale, 9))
    even = number_text(round(-model.intercept[0] / model.scale, 9) + 0.0)
    return (
        f"Add the points of every line that holds. Then p = 1 / (1 + 2 ^ (({even} - total) / "
        f"{doubling})): the odds are even at {even} points, and double with every {doubling}."
    )


def reading_notes(model: Definition) -> list[str]:
    """Where missing values and new levels go."""
    notes = []
    if any(each.kind != "text" and each.fill is None for each in model.columns):
        notes.append('A missing number meets only the conditions that say "missing".')
    fills = [
        f"{each.name} "
        + (str(bool(each.fill)).lower() if each.kind == "flag" else number_text(each.fill))
        for each in model.columns
        if each.fill is not None
    ]
    if fills:
        notes.append(f"Never missing in training, so if missing, count as: {', '.join(fills)}.")
    if model.text_columns:
        notes.append(
            'A new or missing level is "not" every named level, unless a condition names it.'
        )
    return notes


def _tree(model: Definition) -> list[str]:
    nodes = model.trees[0].nodes

    def leaf(branch: Branch) -> str:
        if model.is_binary:
            chances = f"p = {number_text(branch.value)}"
        else:
            pairs = zip(model.classes, nodes[branch.node].value, strict=True)
            chances = ", ".join(f"{label} {number_text(chance)}" for label, chance in pairs)
        return f"{chances} ({branch.rows:,.0f} rows)"

    def lines(branch: Branch) -> Iterator[str]:
        for child in branch.children:
            yield f"if {child.condition}:" + ("" if child.children else f" {leaf(child)}")
            yield from (f"|  {line}" for line in lines(child))

    root = model.outline()
    return list(lines(root)) or [f"every row: {leaf(root)}"]


def _points(model: Definition) -> list[str]:
    lines = (f"{rule.value:+6.0f}  {rule.text}" for rules in model.lines() for rule in rules)
    return ["Points  Line", *lines]


def _black_box(model: Definition) -> list[str]:
    uses = Counter(split.column for tree in model.trees for split in tree.splits)
    return [
        f"A sum of {len(model.trees):,} boosted trees, too many to read. Splits by column:",
        *_indented([f"{name}: {count:,}" for name, count in uses.most_common()]),
    ]


def _level_tables(model: Definition) -> list[str]:
    lines = []
    for table in model.level_tables():
        lines.append(
            f"Bands of {table.column} by {table.title}; "
            f"any other level is in band {table.default_band}:"
        )
        lines += _indented(
            [
                f"band {band}: " + ", ".join(f'"{level}"' for level in levels)
                for band, levels in table.bands.items()
            ]
        )
    return lines


def _difference(first: float | str, second: float | str) -> str:
    def operand(cost: float | str) -> str:
        if isinstance(cost, str):
            return cost if cost.isidentifier() else f"({cost})"
        return number_text(cost) if cost >= 0 else f"({number_text(cost)})"

    if isinstance(first, float) and isinstance(second, float):
        return operand(first - second)
    return operand(first) if second == 0 else f"({operand(first)} - {operand(second)})"


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
