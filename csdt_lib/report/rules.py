"""The rules section: each rule beside its figures."""

from typing import NamedTuple

from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.evaluation.results.figures import RuleFigures
from csdt_lib.model.model import Model
from csdt_lib.model.rules import Rule
from csdt_lib.report.decision import alerts_at

MAX_SHOWN = 500


class Entry(NamedTuple):
    number: int  # in the model's own order, from 1
    rule: Rule
    figures: RuleFigures
    alerts_at: str  # empty if the risk and one amount do not settle it


def entries(model: Model, result: Evaluation) -> list[Entry]:
    """Those that save most come first."""
    numbered = enumerate(zip(model.rules(), result.rules, strict=True), 1)
    best = sorted(numbered, key=lambda each: (-each[1][1].money_saved, -each[1][0].value))[
        :MAX_SHOWN
    ]
    amounts = alerts_at(model, [rule.value for _, (rule, _) in best]) or [""] * len(best)
    return [
        Entry(number, *pair, amount) for (number, pair), amount in zip(best, amounts, strict=True)
    ]


def figures_of_lines(model: Model, result: Evaluation) -> list[RuleFigures]:
    """Parallel to a scorecard's lines, which are its rules that carry points."""
    return [each for rule, each in zip(model.rules(), result.rules, strict=True) if rule.value]
