import numpy as np
import pytest

from csdt_lib.rough_sets.partition import PRIOR_PRECISION, Partition

RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(4, size=(5, 300), dtype=np.uint8)
CLASSES = RANDOM.integers(3, size=300)


def log_likelihoods(partition):
    return np.log(partition.held_out)[partition.blocks, CLASSES]


def test_a_row_is_predicted_from_the_other_rows_of_its_block():
    predicted = np.exp(log_likelihoods(Partition.whole(CLASSES).split(CODES[:1])))
    for row, label in enumerate(CLASSES):
        others = np.delete(CLASSES, row)[np.delete(CODES[0], row) == CODES[0, row]]
        prior = np.mean(label == CLASSES)
        extra = PRIOR_PRECISION / (prior * (1 - prior))
        expected = (np.sum(others == label) + extra * prior) / (len(others) + extra)
        assert predicted[row] == pytest.approx(expected)


def test_the_quick_gains_equal_those_of_really_splitting():
    partition = Partition.whole(CLASSES).split(CODES[:2])
    before = log_likelihoods(partition).sum()
    slow = [log_likelihoods(partition.split(column[None])).sum() - before for column in CODES]
    assert partition.gains(CODES) == pytest.approx(slow)
