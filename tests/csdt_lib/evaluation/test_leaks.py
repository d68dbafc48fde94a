import numpy as np
import pandas as pd
import pytest

from csdt_lib.evaluation.leaks import suspects
from csdt_lib.tables.markers import ids_and_times

ROWS = 3000
RANDOM = np.random.default_rng(0)


def test_ids_and_raw_times_are_told_from_quantities():
    epoch = RANDOM.integers(1.7e9, 1.8e9, ROWS)
    ids = {
        "n": RANDOM.permutation(ROWS) + 1000,
        "reference": [f"r{n}" for n in range(ROWS)],
        "order_id": RANDOM.integers(10**9, size=ROWS),
    }
    times = {
        "when": pd.to_datetime(epoch, unit="s"),
        "Time": np.sort(RANDOM.integers(500, size=ROWS)),
        "created_at": epoch * 1000,
        "booking_date": 20260000 + RANDOM.integers(101, 1231, ROWS),
    }
    quantities = {
        "cents": np.sort(RANDOM.integers(10**7, size=ROWS)),
        "amount": RANDOM.lognormal(size=ROWS),
        "time_since_last": RANDOM.exponential(9000, ROWS),
        "hour": RANDOM.integers(24, size=ROWS),
        "shop": [f"s{n % 900}" for n in range(ROWS)],
        "empty": np.nan,
    }
    table = pd.DataFrame(ids | times | quantities)
    assert ids_and_times(table) == dict.fromkeys(ids, "an id") | dict.fromkeys(times, "a raw time")
    assert not {"n", "Time"} & set(ids_and_times(table, allow=["n", "Time"]))


@pytest.mark.parametrize(("rows", "base_rate"), [(300, 0.2), (ROWS, 0.03), (100_000, 0.002)])
def test_a_column_that_nearly_gives_the_label_is_a_suspect(rows, base_rate):
    random = np.random.default_rng(0)
    fraud = random.random(rows) < base_rate
    leaks = {
        "chargeback": fraud * random.lognormal(size=rows),
        "status": np.where(fraud, "disputed", "settled"),
        "closed_on": np.where(fraud, random.random(rows), np.nan),
    }
    honest = {
        "strong": fraud * 2.5 + random.normal(size=rows),
        "unique": [f"u{n}" for n in range(rows)],
        "empty": np.nan,
    }
    found = suspects(pd.DataFrame(leaks | honest), pd.Series(fraud))
    assert {each.column for each in found} == set(leaks)


def test_a_copy_of_a_label_of_many_classes_is_a_suspect():
    labels = pd.Series(RANDOM.integers(12, size=ROWS))
    table = pd.DataFrame({"code": labels * 10, "half": labels % 2})
    assert [each.column for each in suspects(table, labels)] == ["code"]


def test_what_is_filled_in_on_some_frauds_alone_is_a_suspect_but_a_large_amount_is_not():
    random = np.random.default_rng(0)
    fraud = random.random(ROWS) < 0.05
    noted = fraud & (random.random(ROWS) < 0.5)
    leaks = {
        "note": np.where(noted, [f"case {n}" for n in range(ROWS)], " "),
        "days_to_dispute": np.where(noted, random.random(ROWS), np.nan),
        "settled": np.where(noted, np.nan, random.random(ROWS)),
        "status": np.where(noted, "disputed", random.choice(["open", "closed"], ROWS)),
    }
    honest = {
        "amount": random.random(ROWS) + noted,
        "risky_shop": np.where(noted | (random.random(ROWS) < 0.01), "a", "b"),
    }
    found = suspects(pd.DataFrame(leaks | honest), pd.Series(fraud))
    assert {each.column: each.marked for each in found} == dict.fromkeys(
        leaks, noted.sum() / fraud.sum()
    )
