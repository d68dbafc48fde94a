"""Raw payments over many days, for the tests of nightly operation."""

import numpy as np
import pandas as pd

from csdt_lib.settings import TrainSettings

START = pd.Timestamp("2026-01-01")
FEATURES = {
    "spending": [{"by": "card_id", "amount": "amount", "windows": ["1d", "3d"]}],
    "fraud_rates": [{"by": "terminal_id", "windows": ["3d"]}],
}


def raw_payments(days=20, per_day=500, seed=0):
    """Fraud is at a few terminals, which only history features reveal, and in risky payments."""
    random, size = np.random.default_rng(seed), days * per_day
    seconds = np.sort(random.integers(0, days * 86_400, size))
    terminal, risk = random.integers(0, 60, size), random.random(size).round(4)
    chance = np.where(terminal < 3, 0.9, np.where(risk > 0.95, 0.8, 0.002))
    return pd.DataFrame(
        {
            "payment_id": np.arange(size) + seed * size,
            "time": START + pd.to_timedelta(seconds, "s"),
            "card_id": [f"c{card}" for card in random.integers(0, 200, size)],
            "terminal_id": terminal,
            "amount": random.lognormal(4, 0.4, size).round(2),
            "risk": risk,
            "is_fraud": (random.random(size) < chance).astype(int),
        }
    )


def day(number):
    return (START + pd.Timedelta(days=number)).date()


def write_days(payments, folder, suffix=".parquet"):
    folder.mkdir(exist_ok=True)
    for date, rows in payments.groupby(payments.time.dt.date):
        write = rows.to_parquet if suffix == ".parquet" else rows.to_csv
        write(folder / f"{date}{suffix}", index=False)
    return folder


def nightly(data, out, **changes):
    usual = {
        "target": "is_fraud",
        "costs": {"fn": "amount", "fp": 5, "tp": 5},
        "ignore": ["payment_id", "terminal_id"],
        "time": "time",
        "label_delay": "2d",
        "model": "tree",
        "reduce": False,
        "folds": 2,
    }
    return TrainSettings(data=data, out=out, **usual | changes)
