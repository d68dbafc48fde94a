import numpy as np
import pandas as pd
import pytest

from csdt_lib.engine.binning import BIN_LIMIT, MISSING_BIN
from csdt_lib.engine.features import bin_table
from csdt_lib.engine.threads import SERIAL


@pytest.fixture
def binned():
    """Risk may only rise with column 0 and only fall with 1. Column 2 has gaps; 3 is text."""
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.integers(12, size=(2000, 3)), columns=["up", "down", "gaps"])
    table["gaps"] = table["gaps"].mask(generator.random(len(table)) < 0.2)
    table["text"] = generator.choice(list("abcdefghijk"), len(table))
    directions = {"up": 1, "down": -1, "gaps": 0, "text": 0}
    return bin_table(table, directions, [np.arange(len(table))], SERIAL)


@pytest.fixture
def up_to():
    """The test that sends the bins up to this one left."""

    def test(last, missing=False):
        goes_left = (np.arange(BIN_LIMIT) <= last).astype(np.uint8)
        goes_left[MISSING_BIN] = missing
        return goes_left

    return test
