import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


@pytest.fixture(scope="session")
def payments():
    """A free score, a bureau that tells much, a device check that tells some, and a dud."""
    random, rows = np.random.default_rng(0), 6000
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["score", "bureau", "dud"])
    table["device"] = random.choice(["new", "old", "rooted"], rows)
    table["amount"] = random.lognormal(4, 1.2, rows)
    risk = expit(-4 + table.score + 2.5 * table.bureau + 2.5 * (table.device == "rooted"))
    return table, pd.Series(random.random(rows) < risk).astype(int)


@pytest.fixture(scope="session")
def lookups():
    return {
        "bureau": {"price": 1, "delay": 2},
        "device": {"price": 0.1, "delay": 1},
        "dud": {"price": 0.5},
    }
