import numpy as np
import pytest

from csdt_lib.evaluation.splits import bootstrap_samples

ACTUAL = np.arange(2000) % 50 == 0


@pytest.mark.parametrize("rounds", [2, 20])
def test_the_bootstrap_holds_out_every_row_and_never_one_that_it_trains_on(rounds):
    splits = list(bootstrap_samples(ACTUAL, rounds, seed=0))
    assert len(splits) == rounds
    assert len(np.unique(np.concatenate([split.held_out for split in splits]))) == len(ACTUAL)
    for split in splits:
        assert sorted([*split.training, *split.held_out]) == list(range(len(ACTUAL)))


def test_a_bootstrap_sample_keeps_the_size_of_each_class():
    for split in bootstrap_samples(ACTUAL, 40, seed=0):
        assert np.bincount(ACTUAL[split.training], split.times).tolist() == [1960, 40]
        assert len(split.held_out) / len(ACTUAL) == pytest.approx(0.368, abs=0.03)
