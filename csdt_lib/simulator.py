"""Simulated card payments, for the demo and for tests.

Honest payments come from one broad population. Each fraud pattern redraws a few columns, and some
honest habits (travel, shopping sprees) look much the same, so no model separates them fully.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from csdt_lib.errors import InputError

Columns = dict[str, NDArray[Any]]
Pattern = Callable[[Generator, int], Columns]

_HOME = "GB"
_ABROAD = {"FR": 5, "ES": 5, "US": 4, "DE": 3, "IT": 3, "NL": 2, "BR": 1, "TH": 1}
_MERCHANTS = {  # category: (share of payments, median amount, share paid online)
    "groceries": (28, 28, 0.10),
    "restaurants": (19, 22, 0.20),
    "fuel": (11, 45, 0.00),
    "clothing": (11, 55, 0.50),
    "digital goods": (11, 11, 1.00),
    "pharmacy": (6, 16, 0.10),
    "electronics": (5, 150, 0.65),
    "travel": (4, 210, 0.85),
    "cash": (4, 70, 0.00),
    "jewellery": (1, 180, 0.35),
}
_PAYMENTS_PER_CARD = 12


def simulate_payments(rows: int, seed: int = 0, fraud_rate: float = 0.015) -> pd.DataFrame:
    """A table of labelled payments. The same arguments always give the same table.

    >>> int(simulate_payments(1000, seed=0, fraud_rate=0.02)["is_fraud"].sum())
    20
    """
    if rows < 1 or not 0 <= fraud_rate <= 1:
        raise InputError("The simulator needs at least one row and a fraud rate from 0 to 1.")
    rng = np.random.default_rng(seed)
    is_fraud = rng.permutation(rows) < round(rows * fraud_rate)
    payments = _everyday_payments(rng, rows)
    _apply(rng, _HONEST_HABITS, payments, np.flatnonzero(~is_fraud))
    _apply(rng, _FRAUD_PATTERNS, payments, np.flatnonzero(is_fraud))
    _lose_values(rng, payments)
    table = pd.DataFrame(
        {
            "payment_id": np.arange(1, rows + 1),
            **_cards(rng, rows),
            **payments,
            "weekday": _pick(rng, rows, dict.fromkeys(_WEEKDAYS, 1)),
            "is_fraud": is_fraud.astype(np.int64),
        }
    )
    return table.round({"amount": 2, "distance_from_home_km": 1})


def _cards(rng: Generator, n: int) -> Columns:
    """Which card paid. Like the weekday, it says nothing about fraud."""
    cards = max(1, n // _PAYMENTS_PER_CARD)
    card = rng.integers(cards, size=n)
    return {
        "card_id": np.strings.add("C", (100_000 + np.arange(cards)).astype(str))[card],
        "card_type": _pick(rng, cards, {"debit": 6, "credit": 3, "prepaid": 1})[card],
        "card_age_days": rng.integers(1, 1461, size=cards)[card],
    }


def _everyday_payments(rng: Generator, n: int) -> Columns:
    share, median_amount, online_share = np.array(list(_MERCHANTS.values())).T
    merchant = rng.choice(len(_MERCHANTS), size=n, p=share / share.sum())
    category = np.array(list(_MERCHANTS), dtype=object)[merchant]
    online = rng.random(n) < online_share[merchant]
    channel = np.where(online, "online", _pick(rng, n, {"contactless": 60, "chip": 38, "swipe": 2}))
    return {
        "amount": 0.5 + _around(rng, n, median_amount[merchant], 0.8),
        "hour": _hours(rng, n, peak=14.5, spread=4.5),
        "merchant_category": category,
        "channel": np.where(category == "cash", "atm", channel),
        "country": np.where(online & (rng.random(n) < 0.12), _pick(rng, n, _ABROAD), _HOME),
        "distance_from_home_km": _around(rng, n, 6, 1.2),
        "payments_last_hour": rng.poisson(0.25, n),
        "declines_last_day": rng.poisson(0.06, n),
        "device_age_days": np.floor(rng.exponential(300, n)),
    }


def _travelling(rng: Generator, n: int) -> Columns:
    return {
        "channel": _pick(rng, n, {"contactless": 45, "chip": 45, "swipe": 6, "atm": 4}),
        "country": _pick(rng, n, _ABROAD),
        "distance_from_home_km": _around(rng, n, 1200, 0.8),
    }


def _shopping_spree(rng: Generator, n: int) -> Columns:
    return {"payments_last_hour": 1 + rng.poisson(1.5, n), "declines_last_day": rng.poisson(0.4, n)}


def _new_phone(rng: Generator, n: int) -> Columns:
    return {"device_age_days": rng.geometric(0.2, n) - 1}


def _account_takeover(rng: Generator, n: int) -> Columns:
    """Dear goods that sell on easily, ordered at night from a new device."""
    return {
        "amount": _around(rng, n, 380, 0.7),
        "hour": _hours(rng, n, peak=2, spread=3.5),
        "merchant_category": _pick(rng, n, {"electronics": 5, "travel": 3, "jewellery": 2}),
        "channel": np.full(n, "online"),
        "device_age_days": rng.geometric(0.4, n) - 1,
    }


def _card_testing(rng: Generator, n: int) -> Columns:
    """Bursts of tiny payments: easy to spot, but often cheaper to let through than to review."""
    return {
        "amount": 0.5 + _around(rng, n, 2.5, 0.9),
        "merchant_category": np.full(n, "digital goods"),
        "channel": np.full(n, "online"),
        "payments_last_hour": 1 + rng.poisson(4, n),
        "declines_last_day": rng.poisson(1.8, n),
    }


def _cloned_card(rng: Generator, n: int) -> Columns:
    """A copied magnetic stripe, used abroad."""
    category = _pick(rng, n, {"cash": 4, "electronics": 2, "fuel": 2, "clothing": 2})
    return {
        "amount": _around(rng, n, 210, 0.6),
        "merchant_category": category,
        "channel": np.where(category == "cash", "atm", "swipe"),
        "country": _pick(rng, n, _ABROAD),
        "distance_from_home_km": _around(rng, n, 2500, 0.8),
    }


def _stolen_wallet(rng: Generator, n: int) -> Columns:
    """A quick run of taps, each under the contactless limit."""
    return {
        "amount": rng.uniform(45, 100, n),
        "hour": _hours(rng, n, peak=21, spread=3),
        "merchant_category": _pick(rng, n, {"groceries": 5, "fuel": 2, "clothing": 3}),
        "channel": np.full(n, "contactless"),
        "country": np.full(n, _HOME),
        "payments_last_hour": 1 + rng.poisson(3, n),
    }


# Each pattern's share of its class. The rest look like everyday payments, frauds included.
_HONEST_HABITS: dict[Pattern, float] = {_travelling: 0.04, _shopping_spree: 0.04, _new_phone: 0.05}
_FRAUD_PATTERNS: dict[Pattern, float] = {
    _account_takeover: 0.30,
    _cloned_card: 0.22,
    _card_testing: 0.18,
    _stolen_wallet: 0.16,
}
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def _apply(
    rng: Generator, patterns: Mapping[Pattern, float], payments: Columns, rows: NDArray[np.intp]
) -> None:
    """Hand each pattern its share of `rows` to redraw."""
    drawn = np.searchsorted(np.cumsum(list(patterns.values())), rng.random(len(rows)))
    for index, pattern in enumerate(patterns):
        chosen = rows[drawn == index]
        for name, values in pattern(rng, len(chosen)).items():
            payments[name][chosen] = values


def _lose_values(rng: Generator, payments: Columns) -> None:
    """Only online payments have a device, and some places are never looked up."""
    online = payments["channel"] == "online"
    payments["device_age_days"][~online] = np.nan
    payments["distance_from_home_km"][rng.random(len(online)) < 0.05] = np.nan


def _pick(rng: Generator, n: int, weights: Mapping[str, int]) -> NDArray[np.object_]:
    shares = np.array(list(weights.values()))
    return rng.choice(np.array(list(weights), dtype=object), size=n, p=shares / shares.sum())


def _around(
    rng: Generator, n: int, median: float | NDArray[np.float64], spread: float
) -> NDArray[np.float64]:
    return median * rng.lognormal(0, spread, n)


def _hours(rng: Generator, n: int, peak: float, spread: float) -> NDArray[np.int64]:
    return np.floor(rng.normal(peak, spread, n)).astype(np.int64) % 24
