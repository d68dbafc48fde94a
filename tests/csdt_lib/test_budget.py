import numpy as np
import pandas as pd

from csdt_lib.budget import within_budget


def by_hand(saving, budget, days, cards):
    taken, chosen = {}, []
    for row in sorted(range(len(saving)), key=lambda row: -saving[row]):
        cases = taken.setdefault(days[row], [])
        if saving[row] > 0 and len(cases) < budget and (cards[row] not in cases or not cards[row]):
            cases.append(cards[row])
            chosen.append(row)
    return sorted(chosen)


def test_the_budget_is_spent_as_a_clerk_would_spend_it():
    random = np.random.default_rng(0)
    saving = random.integers(-5, 15, 600).astype(float)
    hours = pd.to_timedelta(random.integers(0, 120, 600), "h")
    times = pd.Series(pd.Timestamp("2026-03-27", tz="Europe/Berlin") + hours, index=range(7, 607))
    cards = random.choice([None, "", *"abcdefghijklmnop"], 600)
    for budget in (1, 10, 1000):
        chosen = within_budget(saving, budget, times, pd.Series(cards))
        assert list(np.flatnonzero(chosen)) == by_hand(saving, budget, list(times.dt.date), cards)


def test_a_day_on_which_no_alert_pays_has_none():
    assert not within_budget(np.array([-1.0, 0.0]), 5).any()
