"""The whole model in words, complete enough to apply by hand."""

import math
from collections.abc import Iterable, Iterator
from typing import cast

from csdt_lib.costs.costs import Costs
from csdt_lib.model.conditions import number_text
from csdt_lib.model.definition import Definition
from csdt_lib.model.parts import Voting
from csdt_lib.model.rules import Branch


def to_text(model: Definition) -> str:
    sections = [
        [model.title] if model.title else [],
        *_BODY[model.form](model),
        decision_rule(model),
        _lookups(model),
    ]
    if model.is_readable:
        sections += [reading_notes(model), _level_tables(model)]
    sections += [_usage(model), *_members(model)]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def decision_rule(model: Definition) -> list[str]:
    """How a probability becomes a decision."""
    if not model.is_binary:
        if model.costs == Costs().for_classes(model.classes, model.positive):
            return ["Decide the likeliest class; on a tie, the first."]
        cells = model.costs.describe(None, None)
        return ["Decide the class of least expected cost; on a tie, the first.", *_indented(cells)]
    costs = model.costs
    gain, loss = _difference(costs.fn, costs.tp), _difference(costs.fp, costs.tn)
    test = f"p * {gain} > (1 - p) * {loss}"
    if model.threshold is not None:
        test = f"p >= {number_text(model.threshold)}"
    return [
        f"Decide {model.positive} if {test}, else {model.negative}, "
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
    if model.mixes:
        return [
            "A row with a missing value, or a level not seen in training, takes every branch of "
            "that test, in proportion to the rows below each. It gets the weighted mean."
        ]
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


def _tree(model: Definition) -> list[list[str]]:
    nodes = model.trees[0].nodes

    def leaf(branch: Branch) -> str:
        value = nodes[branch.node].value
        if not model.usage:
            return f"{_chances(model, value)} ({_rows(branch.rows)} rows)"
        figures = _figures(branch.rows, branch.confidence, nodes[0].value[value.index(max(value))])
        return f"{_chances(model, value)} ({figures} for {branch.label})"

    def lines(branch: Branch) -> Iterator[str]:
        for child in branch.children:
            yield f"if {child.condition}:" + ("" if child.children else f" {leaf(child)}")
            yield from (f"|  {line}" for line in lines(child))

    root = model.outline()
    return [list(lines(root)) or [f"every row: {leaf(root)}"]]


def _scorecard(model: Definition) -> list[list[str]]:
    lines = (f"{rule.value:+6.0f}  {rule.text}" for rules in model.lines() for rule in rules)
    return [["Points  Line", *lines], [points_rule(model)]]


def _rule_set(model: Definition) -> list[list[str]]:
    voting, lines = cast(Voting, model.voting), []
    for number, (tree, rule) in enumerate(zip(model.trees, model.rules(), strict=True), 1):
        figures = _figures(rule.rows, rule.confidence, voting.base_rates[tree.output])
        vote = f"{rule.label}, vote {number_text(tree.vote)}"
        lines += [f"Rule {number}: if {rule.text}", f"  then {vote} ({figures})"]
    shared = "1 - vote" if model.is_binary else f"(1 - vote) / {len(model.classes) - 1}"
    steps = [f"Each rule that holds adds its vote to its class, and {shared} to every class."]
    if len(set(voting.weights)) > 1:
        pairs = zip(model.classes, map(number_text, voting.weights), strict=True)
        steps += [f"Divide each class's sum by its weight: {_listed(pairs)}."]
    default = f"If no rule holds: {_chances(model, voting.default)}"
    return [[*lines, default], [*steps, "A class's probability is its share of the sums."]]


def _many_trees(model: Definition) -> list[list[str]]:
    kind = "forest of {:,} trees" if model.form == "forest" else "sum of {:,} boosted trees"
    uses = [f"{name}: {count:,}" for name, count in model.splits_by_column.items()]
    return [
        [
            f"A {kind.format(len(model.trees))}, too many to read. Splits by column:",
            *_indented(uses),
        ]
    ]


def _ensemble(model: Definition) -> list[list[str]]:
    link = "A class's probability is its share of the sums."
    if model.intercept:
        bases = _listed(zip(model.classes, map(number_text, model.intercept), strict=True))
        link = (
            f"A class's probability is its share of exp(base + {number_text(model.scale)} * sum). "
            f"The bases: {bases}."
        )
    return [[f"{len(model.members)} members, shown below, add to a sum for each class.", link]]


_BODY = {
    "tree": _tree,
    "scorecard": _scorecard,
    "rules": _rule_set,
    "boosted": _many_trees,
    "forest": _many_trees,
    "ensemble": _ensemble,
}


def _members(model: Definition) -> Iterator[list[str]]:
    for number, member in enumerate(model.members, 1):
        lines = [f"Member {number} adds its {member.says}, times these weights:"]
        for own, line in zip(member.model.classes, member.weights, strict=True):
            pairs = (
                (label, number_text(w)) for label, w in zip(model.classes, line, strict=True) if w
            )
            lines += [f"  from {own} to {_listed(pairs) or 'none'}"]
        yield lines + _indented(to_text(member.model).replace("\n\n", "\n").splitlines())


def _lookups(model: Definition) -> list[str]:
    if not (tariff := model.tariff) or not model.lookups:
        return []
    lines = [
        f"{name}: price {number_text(each.price)}, delay {number_text(each.delay)}"
        + (
            f"; the group {each.group} pays {number_text(each.shared)} of it once"
            * bool(each.shared)
        )
        for name, each in tariff.only(model.lookups).lookups.items()
    ]
    terms = f"Look-ups ({tariff.strategy}; a unit of delay costs {number_text(tariff.time_price)})"
    return [
        terms + ", bought only where they are expected to pay" * tariff.declines + ":",
        *_indented(lines),
    ]


def _usage(model: Definition) -> list[str]:
    lines = [f"{share:7.2%}  {name}" for name, share in model.usage.items()]
    return ["Attribute usage, as a share of the training rows:", *lines] if lines else []


def _chances(model: Definition, value: tuple[float, ...]) -> str:
    if model.is_binary:
        return f"p = {number_text(value[model.positive_index])}"
    pairs = zip(model.classes, value, strict=True)
    return _listed((label, number_text(chance)) for label, chance in pairs if chance)


def _figures(rows: float, confidence: float, base_rate: float) -> str:
    lift = confidence / base_rate if base_rate else math.inf
    return f"cover {_rows(rows)}, confidence {confidence:.3f}, lift {lift:,.2f}"


def _rows(rows: float) -> str:
    return f"{rows:,.3f}".rstrip("0").removesuffix(".")


def _listed(pairs: Iterable[tuple[object, str]]) -> str:
    return ", ".join(f"{label} {text}" for label, text in pairs)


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
