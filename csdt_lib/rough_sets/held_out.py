"""The default reduct: add columns while held-out rows clearly gain, then delete the redundant."""

import numpy as np
from numpy.typing import NDArray

from csdt_lib.rough_sets.partition import Partition
from csdt_lib.tables.columns import Integers

SHORTLIST = 3
MAX_PAIRED_COLUMNS = 200

Move = list[int]


def held_out_reduct(codes: NDArray[np.uint8], classes: Integers) -> list[int]:
    """The positions of the reduct's columns, in the order in which they were chosen."""
    whole = Partition.whole(classes)
    pairs = _interacting_pairs(whole, codes)
    chosen: list[int] = []
    partition = whole
    while move := _best_move(partition, codes, _moves(partition, codes, chosen, pairs)):
        chosen += move
        partition = partition.split(codes[move])
    return _without_redundant(whole, codes, chosen)


def tells_alone(codes: NDArray[np.uint8], classes: Integers) -> list[bool]:
    """Whether each column, with no other, clearly helps to predict the class."""
    whole = Partition.whole(classes)
    gains = zip(whole.gains(codes), codes, strict=True)
    return [gain > 0 and whole.clear_gain(column[None]) > 0 for gain, column in gains]


def _interacting_pairs(whole: Partition, codes: NDArray[np.uint8]) -> list[Move]:
    """Pairs that tell more together than apart, as in an XOR, best first."""
    alone = whole.gains(codes)
    columns = np.argsort(-alone, kind="stable")[:MAX_PAIRED_COLUMNS]
    ranked_codes, ranked_credit = codes[columns], np.maximum(alone[columns], 0)
    pairs: list[tuple[float, Move]] = []
    for rank, first in enumerate(columns[:-1]):
        later = slice(rank + 1, None)
        extra = whole.split(codes[[first]]).gains(ranked_codes[later]) - ranked_credit[later]
        if extra.max() > 0:
            pairs.append((extra.max(), [int(first), int(columns[later][extra.argmax()])]))
    return [pair for _, pair in sorted(pairs, reverse=True)]


def _moves(
    partition: Partition, codes: NDArray[np.uint8], chosen: list[int], pairs: list[Move]
) -> list[Move]:
    """The few single columns and pairs that are worth a closer look."""
    gains = partition.gains(codes)
    gains[chosen] = 0
    best = np.argsort(-gains, kind="stable")[:SHORTLIST]
    singles = [[int(column)] for column in best if gains[column] > 0]
    return singles + [pair for pair in pairs if set(pair).isdisjoint(chosen)][:SHORTLIST]


def _best_move(partition: Partition, codes: NDArray[np.uint8], moves: list[Move]) -> Move:
    """The move with the largest clear gain per column; empty if no gain is clear."""
    gains = [partition.clear_gain(codes[move]) / len(move) for move in moves]
    return moves[int(np.argmax(gains))] if any(gains) else []


def _without_redundant(whole: Partition, codes: NDArray[np.uint8], chosen: list[int]) -> list[int]:
    """Delete, latest first, each column that adds no clear gain to all the others."""
    for column in chosen[::-1]:
        others = [other for other in chosen if other != column]
        if not whole.split(codes[others]).clear_gain(codes[[column]]):
            chosen = others
    return chosen
