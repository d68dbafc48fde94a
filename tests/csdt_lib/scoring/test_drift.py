import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs, CostSensitiveTreeClassifier
from csdt_lib.scoring.drift import Baseline, DriftWatch, Spread


def payments(size, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "risk": random.random(size),
            "shop": random.choice(list("abcd"), size),
            "fee": 5.0,
            "amount": random.lognormal(4, 1, size),
        }
    )


@pytest.fixture(scope="module")
def findings():
    rows = payments(20_000, seed=0)
    estimator = CostSensitiveTreeClassifier(costs=Costs(fn="amount", fp="fee"))
    model = estimator.fit(rows, (rows.risk > 0.9) & (rows.shop != "a")).model_
    baseline = Baseline.model_validate_json(Baseline.of(model, rows, None).model_dump_json())

    def found_in(today):
        watch = DriftWatch(baseline)
        for batch in (today.iloc[::2], today.iloc[1::2]):
            watch.see(batch, pd.Series(model.risk(batch)), int(model.predict(batch).sum()))
        drift = watch.result()
        assert np.isfinite([*drift.psi.values(), drift.score_psi]).all()
        return " ".join(drift.findings)

    return found_in


def test_ordinary_days_large_and_small_show_no_drift(findings):
    assert not any(findings(payments(size, seed)) for size in (100, 5000) for seed in range(1, 20))


@pytest.mark.parametrize(
    ("change", "subjects"),
    [
        ({"amount": lambda rows: rows.amount * 2}, ["'amount': PSI"]),
        ({"fee": 4.0}, ["'fee': PSI"]),
        ({"shop": "new"}, ["'shop': PSI"]),
        ({"risk": lambda rows: rows.risk.mask(rows.index < 200)}, ["'risk': 10% is missing"]),
        ({"risk": np.nan}, ["'risk': 100% is missing"]),
        ({"risk": lambda rows: rows.risk**0.2}, ["'risk'", "the scores", "the alert rate"]),
    ],
)
def test_each_kind_of_drift_is_named(findings, change, subjects):
    found = findings(payments(2000, seed=1).assign(**change))
    assert [subject for subject in subjects if subject in found] == subjects


def test_a_column_that_always_differed_by_day_may_go_on_doing_so():
    weekday = pd.Series(np.repeat(np.arange(7), 200))
    spread = Spread.of(weekday, False, np.split(np.arange(1400), 7))
    assert 0.2 < spread.psi(spread.count(spread.bins(weekday.head(200)))) < spread.limit
