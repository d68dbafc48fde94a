"""The files that the manual's examples name, made small from simulated payments."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pipeline_fixtures import *  # noqa: F403

from csdt_lib.simulator import simulate_payments

PAST, MARCH, TODAY = 3000, 1000, 200
SETTINGS = """
data = "past.csv"
out = "store"
target = "is_fraud"
model = "tree"
folds = 2
costs = { fn = "amount", fp = 5, tp = 5 }
"""


@pytest.fixture
def team_folder(team_files, tmp_path, monkeypatch):
    """Work in a fresh copy."""
    shutil.copytree(team_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def team_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    payments = recent_payments(PAST + MARCH + TODAY)
    past, march, today = payments[:PAST], payments[PAST:-TODAY], payments[-TODAY:]
    past.to_csv(folder / "past.csv", index=False)
    march.to_csv(folder / "march.csv", index=False)
    today.drop(columns="is_fraud").to_csv(folder / "today.csv", index=False)
    shutil.copytree(folder, folder / "archive")
    (folder / "csdt.toml").write_text(SETTINGS)
    outcomes = np.select([past["is_fraud"] == 1, past["hour"] < 6], ["fraud", "disputed"], "good")
    past[["amount", "channel"]].assign(outcome=outcomes).to_csv(folder / "cases.csv", index=False)
    write_daily_files(payments, folder)
    write_c50_files(past, folder)
    return folder


def recent_payments(rows):
    """Forty days up to yesterday, with the columns that the simulator lacks."""
    payments, random = simulate_payments(rows, seed=0, fraud_rate=0.02), np.random.default_rng(0)
    ages = pd.to_timedelta(np.linspace(40, 0.01, rows), "D").round("s")
    return payments.assign(
        paid_at=pd.Timestamp(date.today()) - ages,
        terminal_id=random.choice([f"T{each}" for each in range(20)], rows),
        flagged_by_rules=(payments["amount"] > 300).astype(int),
        was_blocked=random.random(rows) < 0.01,
        bureau=random.integers(300, 700, rows) - 100 * payments["is_fraud"],
        address_match=random.random(rows) < 0.9,
    )


def write_daily_files(payments, folder):
    (folder / "payments").mkdir()
    for day, rows in payments.groupby(payments["paid_at"].dt.date):
        rows.to_csv(folder / "payments" / f"{day}.csv", index=False)
    frauds = payments[payments["is_fraud"] == 1]
    reports = frauds[["payment_id"]].assign(reported_at=frauds["paid_at"] + pd.Timedelta(days=3))
    reports.to_csv(folder / "chargebacks.csv", index=False)


def write_c50_files(payments, folder):
    names = ["amount", "hour", "payments_last_hour"]
    lines = ["is_fraud.", *(f"{name}: continuous." for name in names), "is_fraud: 0, 1."]
    (folder / "loans.names").write_text("\n".join(lines))
    for suffix in ("data", "test"):
        payments[[*names, "is_fraud"]].to_csv(folder / f"loans.{suffix}", index=False, header=False)
