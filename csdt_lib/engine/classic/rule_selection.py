"""Which rules to keep: those that describe the labels in the fewest bits."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.histograms import Rows
from csdt_lib.tables.columns import Flags, Floats, Integers

# A row that only the default gets right counts in part as an error. With full credit the common
# class keeps no rules, and so has no votes against a rash rule of another.
DEFAULT_CREDIT = 0.75
_LEAST_VOTE = 1e-9


class Ballot(NamedTuple):
    rows: Rows  # that the rule covers
    label: int
    vote: float
    bits: float


def select_rules(
    ballots: Sequence[Ballot], first: Flags, codes: Integers, mass: Floats, n_classes: int
) -> Flags:
    """From the `first` choice, add or remove single rules for as long as that saves bits."""
    count = _Count(codes, mass, n_classes)
    chosen = np.zeros(len(ballots), bool)

    def change(rule: int, is_kept: bool) -> float:
        sign = -1 if chosen[rule] else 1
        chosen[rule] ^= is_kept
        return count.change(ballots[rule], sign, is_kept) + sign * ballots[rule].bits

    for rule in np.flatnonzero(first).tolist():
        change(rule, True)
    while True:
        changes = np.array([change(rule, False) for rule in range(len(ballots))])
        promising = np.argsort(changes.round(6), kind="stable")[: np.count_nonzero(changes < -1e-6)]
        if not len(promising):
            return chosen
        for rule in promising:  # the earlier ones may have done this one's work
            if change(rule, False) < -1e-6:
                change(rule, True)


class _Count:
    """The votes so far. Rows that no rule covers get their own commonest class."""

    def __init__(self, codes: Integers, mass: Floats, n_classes: int) -> None:
        self._codes, self._mass, self._total = codes, mass, float(mass.sum())
        self._votes = np.zeros((len(codes), n_classes))
        # The uncovered mass of each class, and then the mass that is outvoted.
        self._state = np.bincount(codes, mass, n_classes + 1).astype(np.float64)

    def change(self, ballot: Ballot, sign: int, is_kept: bool) -> float:
        """In the bits that name the errors, if the rule is added (1) or removed (-1)."""
        before, after = self._state, self._state.copy()
        votes, vote = self._votes, sign * ballot.vote
        _recount(ballot.rows, ballot.label, vote, is_kept, self._codes, self._mass, votes, after)
        self._state = after if is_kept else before
        return self._bits(after) - self._bits(before)

    def _bits(self, state: Floats) -> float:
        total, errors = self._total, float(state.sum() - DEFAULT_CREDIT * state[:-1].max())
        # Past the error of guessing, the count of ways would fall again.
        errors = min(max(0.0, errors), total * (1 - 1 / (len(state) - 1)))
        ways = math.lgamma(total + 1) - math.lgamma(errors + 1) - math.lgamma(total - errors + 1)
        return ways / math.log(2) + errors * math.log2(len(state) - 2)


@kernel
def _recount(
    rows: Rows,
    label: int,
    vote: float,
    is_kept: bool,
    codes: Integers,
    mass: Floats,
    votes: Floats,
    state: Floats,
) -> None:
    outvoted = votes.shape[1]
    for row in rows:
        own = votes[row, label]
        for sign in (-1.0, 1.0):
            winner, most = -1, _LEAST_VOTE
            for each in range(outvoted):
                if votes[row, each] > most + _LEAST_VOTE:
                    winner, most = each, votes[row, each]
            if winner != codes[row]:
                state[outvoted if winner >= 0 else np.int64(codes[row])] += sign * mass[row]
            votes[row, label] = own + vote
        if not is_kept:
            votes[row, label] = own
