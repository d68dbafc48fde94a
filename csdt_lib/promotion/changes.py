"""What changed in the rules between the live model and its challenger."""

import re
from math import inf

from csdt_lib.model.model import Model
from csdt_lib.model.rules import Rule
from csdt_lib.run_record import shown_rules
from csdt_lib.verdict import Changes

MAX_MOVE = 0.3  # of a cut's size; beyond it, a rule is another rule
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[+-]?\d+)?(?![\w.])")

Tests = dict[str, list[float]]  # each of a rule's conditions without its cuts, and those cuts


def changes_between(old: Model, new: Model) -> Changes:
    """Riskiest rules first. A model that cannot be read has only its columns to compare."""
    before, after = _worded(old), _worded(new)
    removed = [text for text in before if text not in after]
    added, moved = [], []
    for text in (text for text in after if text not in before):
        moves = ((_move(before[each], after[text]), each) for each in removed)
        move, nearest = min(moves, default=(inf, ""))
        if move <= MAX_MOVE:
            removed.remove(nearest)
            moved.append((nearest, text))
        else:
            added.append(text)
    return Changes(
        added=tuple(added),
        removed=tuple(removed),
        moved=tuple(moved),
        unchanged=len(before.keys() & after.keys()),
        columns_added=tuple(c for c in new.splits_by_column if c not in old.splits_by_column),
        columns_removed=tuple(c for c in old.splits_by_column if c not in new.splits_by_column),
    )


def _move(old: Tests, new: Tests) -> float:
    """The furthest that any cut has moved, if the two rules make the same tests."""
    if old.keys() != new.keys():
        return inf
    cuts = (pair for test in old for pair in zip(old[test], new[test], strict=False))
    return max((abs(a - b) / max(abs(a), abs(b)) for a, b in cuts if a != b), default=0)


def _worded(model: Model) -> dict[str, Tests]:
    return {
        f"{_value(rule, model)}: {rule.text}": {
            _NUMBER.sub("#", each): list(map(float, _NUMBER.findall(each)))
            for each in rule.conditions
        }
        for rule in sorted(shown_rules(model), key=lambda rule: -rule.value)
    }


def _value(rule: Rule, model: Model) -> str:
    return f"{rule.value:+.0f} points" if model.form == "scorecard" else f"{rule.value:.1%} risk"
