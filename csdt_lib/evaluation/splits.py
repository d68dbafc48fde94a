"""Which rows each round of an evaluation trains on, and which it holds out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from csdt_lib.tables.columns import Flags, Floats


class Split(NamedTuple):
    training: NDArray[np.intp]
    held_out: NDArray[np.intp]
    times: Floats | None = None
    """How often each training row was drawn. Copies would straddle a learner's inner splits."""


def stratified_folds(actual: Flags, folds: int, seed: int) -> Iterator[Split]:
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    return (Split(*rows) for rows in splitter.split(actual, actual))


def bootstrap_samples(actual: Flags, rounds: int, seed: int) -> Iterator[Split]:
    """Draw each class with replacement, and hold out the rows that were not drawn.

    A row that every round draws (1 in 10,000 over 20 rounds) is held out of one round instead,
    so that the figures cover the whole table.
    """
    classes = [np.flatnonzero(actual), np.flatnonzero(~actual)]

    def draw(number: int) -> NDArray[np.intp]:
        random = np.random.default_rng([seed, number])
        drawn = np.concatenate([random.choice(members, len(members)) for members in classes])
        return np.bincount(drawn, minlength=len(actual))

    always_drawn = np.concatenate(classes)
    for number in range(rounds):
        always_drawn = always_drawn[draw(number)[always_drawn] > 0]
    for number in range(rounds):
        times = draw(number)
        times[always_drawn[number::rounds]] = 0
        training = np.flatnonzero(times)
        yield Split(training, np.flatnonzero(times == 0), times[training].astype(np.float64))
