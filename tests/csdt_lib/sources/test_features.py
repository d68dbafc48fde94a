from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from csdt_lib.settings.features import Features
from csdt_lib.sources.features import LABELLED, REPORTED, TIME, history_features

HOUR = pd.Timedelta(hours=1)
FEATURES = Features(
    calendar=True,
    spending=[{"by": "card", "amount": "amount", "windows": ["5h", "1d"]}],
    fraud_rates=[{"by": "shop", "windows": ["5h", "1d"]}],
)


@pytest.fixture
def events():
    """Unsorted, with many ties, gaps in every column, and reports that come late."""
    random, size = np.random.default_rng(0), 300
    times = pd.Series(pd.Timestamp("2026-01-02") + HOUR * random.integers(0, 96, size))
    labelled = random.random(size) < 0.9
    reported = times + HOUR * random.integers(0, 30, size)
    return pd.DataFrame(
        {
            "card": random.choice(["a", "b", "c", None], size),
            "shop": random.choice([1, 2, np.nan], size),
            "amount": np.where(
                random.random(size) < 0.1, np.nan, random.normal(9, 50, size).round(2)
            ),
            TIME: times,
            LABELLED: labelled,
            REPORTED: reported.where(labelled & (random.random(size) < 0.3)),
        }
    )


def by_hand(events, row, window, delay):
    now, times = events[TIME][row], events[TIME]
    so_far = (times < now) | ((times == now) & (events.index <= row))
    card = events[so_far & (times > now - window) & (events.card == events.card[row])]
    end = now - max(delay, timedelta(microseconds=1))
    shop = events[(times <= end) & (times > end - window) & (events.shop == events.shop[row])]
    rate = (shop[REPORTED] <= now).sum() / max(shop[LABELLED].sum(), 1)
    spending = [len(card), card.amount.mean()] if pd.notna(events.card[row]) else [np.nan] * 2
    return spending + ([len(shop), rate] if pd.notna(events.shop[row]) else [np.nan] * 2)


@pytest.mark.parametrize("delay", [0 * HOUR, 10 * HOUR])
def test_each_feature_is_what_its_definition_says(events, delay):
    made = history_features(events, FEATURES, delay)
    assert list(made) == FEATURES.names
    expected = [by_hand(events, row, 5 * HOUR, delay) for row in events.index]
    np.testing.assert_allclose(made.filter(like="_5h"), expected, atol=1e-9)


def test_features_are_the_same_without_the_future_or_the_distant_past(events):
    delay, start, now = 10 * HOUR, pd.Timestamp("2026-01-04"), pd.Timestamp("2026-01-04 12:00")
    known = events[events[TIME].between(start - FEATURES.reach(delay), now)].copy()
    known[REPORTED] = known[REPORTED].where(known[REPORTED] <= now)
    rows = known.index[known[TIME] >= start]
    then, later = (history_features(each, FEATURES, delay).loc[rows] for each in (known, events))
    pd.testing.assert_frame_equal(then, later, check_exact=True)


def test_the_handbooks_own_features_are_reproduced(shared_data):
    first_weeks = [("TX_DATETIME", "<", pd.Timestamp("2018-05-15"))]
    table = pd.read_parquet(shared_data("handbook.parquet"), filters=first_weeks)
    times = table.TX_DATETIME
    events = table.assign(
        **{TIME: times, LABELLED: True, REPORTED: times.where(table.TX_FRAUD == 1)}
    )
    features = Features(
        calendar=True,
        spending=[{"by": "CUSTOMER_ID", "amount": "TX_AMOUNT"}],
        fraud_rates=[{"by": "TERMINAL_ID"}],
    )
    made = history_features(events, features, timedelta(days=7))
    # The file puts two payments of one card in one second in either order.
    alone = ~table.duplicated(["CUSTOMER_ID", "TX_DATETIME"], keep=False)
    np.testing.assert_allclose(made[alone], table[alone].iloc[:, 6:], rtol=1e-6, atol=1e-9)
