"""What changed in the rules between the live model and its challenger."""

import re
from itertools import chain

from csdt_lib.model.model import Model
from csdt_lib.model.rules import Rule
from csdt_lib.verdict import Changes

_NUMBER = re.compile(r"(?<![\w.])-?\d[\d.]*(e[+-]?\d+)?(?!\w)")

Worded = dict[str, frozenset[str]]  # each rule in words, and its tests without their cuts


def changes_between(old: Model, new: Model) -> Changes:
    """Riskiest rules first. A model that cannot be read has only its columns to compare."""
    before, after = _worded(old), _worded(new)
    removed = [text for text in before if text not in after]
    added, moved = [], []
    for text in (text for text in after if text not in before):
        if earlier := next((each for each in removed if before[each] == after[text]), None):
            removed.remove(earlier)
            moved.append((earlier, text))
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


def _worded(model: Model) -> Worded:
    if not model.is_readable:
        return {}
    rules = chain(*model.lines()) if model.form == "scorecard" else model.rules()
    return {
        f"{_value(rule, model)}: {rule.text}": frozenset(
            _NUMBER.sub("#", condition) for condition in rule.conditions
        )
        for rule in sorted(rules, key=lambda rule: -rule.value)
    }


def _value(rule: Rule, model: Model) -> str:
    return f"{rule.value:+.0f} points" if model.form == "scorecard" else f"{rule.value:.1%} risk"
