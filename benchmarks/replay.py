"""Thirty nights of the Handbook's payments, from their six raw columns, through the real flow.

A new fraud begins part-way, and four nights find a spoilt daily file. Run again with the same
folder, the replay carries on where it stopped.
"""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from money_tasks import SHARED
from timing import print_table

from csdt.flows.server import prefect_server
from csdt.tasks.scoring_job import score_data
from csdt_lib.errors import InputError
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.sources.gathering import Night, gather
from csdt_lib.sources.plan import Plan
from csdt_lib.store.history import read_history
from csdt_lib.store.verifying import faults_of

NIGHTS = [date(2018, 8, 1) + timedelta(days=number) for number in range(30)]
NEW_FRAUD_FROM = pd.Timestamp("2018-08-04")
NEWEST_LABELLED = timedelta(days=8)
REVIEW = 5
SPOILT = {
    NIGHTS[3]: ("an empty file", lambda rows: None),
    NIGHTS[7]: ("a lost column", lambda rows: rows.drop(columns="TERMINAL_ID")),
    NIGHTS[21]: ("amounts in cents", lambda rows: rows.assign(TX_AMOUNT=rows.TX_AMOUNT * 100)),
    NIGHTS[25]: (
        "shuffled labels",
        lambda rows: rows.assign(TX_FRAUD=rows.TX_FRAUD.sample(frac=1, random_state=0).array),
    ),
}


def settings_for(folder: Path, night: date) -> TrainSettings:
    return TrainSettings(
        data=folder / "days",
        out=folder / "store",
        target="TX_FRAUD",
        costs={"fn": "TX_AMOUNT", "fp": REVIEW, "tp": REVIEW},
        ignore=["TRANSACTION_ID", "TERMINAL_ID"],
        time="TX_DATETIME",
        label_delay="7d",
        window="21d",
        as_of=night,
        features={
            "calendar": True,
            "spending": [{"by": "CUSTOMER_ID", "amount": "TX_AMOUNT"}],
            "fraud_rates": [{"by": "TERMINAL_ID"}],
        },
        model="tree",
        folds=2,
    )


def prepare(folder: Path) -> None:
    table = pd.read_parquet(SHARED / "data" / "handbook.parquet")
    raw = table.iloc[:, :6]
    raw.to_parquet(folder / "raw.parquet")
    settings = settings_for(folder, date(2019, 1, 1)).model_copy(update={"window": None})
    ours = gather([folder / "raw.parquet"], [], Plan.of(settings), Night.of(settings)).rows
    differ = ~np.isclose(ours.iloc[:, 6:], table.iloc[:, 6:], rtol=1e-6, atol=1e-9).all(axis=1)
    tied = raw.duplicated(["CUSTOMER_ID", "TX_DATETIME"], keep=False)
    print(
        f"All 14 features equal the file's on {(~differ).sum():,} of {len(raw):,} rows. Of the "
        f"other {differ.sum()}, {(differ & tied).sum()} share their card and second with another."
    )

    times, chance = raw.TX_DATETIME, np.random.default_rng(0).random(len(raw))
    is_new = (times >= NEW_FRAUD_FROM) & (times.dt.hour <= 6) & raw.TX_AMOUNT.between(110, 170)
    planted = raw.assign(TX_FRAUD=raw.TX_FRAUD.mask(is_new & (chance < 0.5), 1))
    (folder / "days").mkdir()
    for day, rows in planted.groupby(times.dt.date):
        rows.to_parquet(folder / "days" / f"{day}.parquet", index=False)


@contextmanager
def spoilt(folder: Path, night: date) -> Iterator[None]:
    """Only the newest labelled day is spoilt, which is the hardest to notice; it is then mended."""
    file = folder / "days" / f"{night - NEWEST_LABELLED}.parquet"
    sound = file.read_bytes()
    if night in SPOILT:
        rows = SPOILT[night][1](pd.read_parquet(file))
        file.write_bytes(b"" if rows is None else rows.to_parquet())
    try:
        yield
    finally:
        file.write_bytes(sound)


def replay(folder: Path, nights: list[date]) -> None:
    from csdt.flows.training import train

    store, today = folder / "store", folder / "days" / "{day}.parquet"
    for night in nights:
        with spoilt(folder, night), suppress(InputError):
            train(settings_for(folder, night))
        first = store / "runs" / read_history(store).succession()[0]
        for name, model in [("never", first), ("nightly", store)]:
            out = folder / name / "{day}.parquet"
            score_data(ScoreSettings(model=model, data=today, out=out, day=night))


def money_saved(folder: Path, name: str, night: date) -> float:
    rows = pd.read_parquet(folder / "days" / f"{night}.parquet")
    alerted = rows[pd.read_parquet(folder / name / f"{night}.parquet").decision == 1]
    return (alerted.TX_AMOUNT * alerted.TX_FRAUD - REVIEW).sum()


def summarise(folder: Path, chart: Path) -> None:
    history = read_history(folder / "store")
    verdicts = [entry for entry in history.entries if entry.event not in ("trained", "scored")]
    saved = pd.DataFrame(
        {name: [money_saved(folder, name, n) for n in NIGHTS] for name in ("nightly", "never")},
        index=pd.to_datetime(NIGHTS),
    )
    print_table(
        ["Night", "Planted", "Verdict", "Why"],
        [
            [str(night), SPOILT.get(night, [""])[0], entry.event, entry.why]
            for night, entry in zip(NIGHTS, verdicts, strict=True)
            if night in SPOILT or entry.event != "promoted"
        ],
    )
    print("Events:", pd.Series([entry.event for entry in history.entries]).value_counts().to_dict())
    print("Faults in the store:", faults_of(folder / "store"))
    print("Money saved:", saved.sum().round().to_dict())
    print("In the last ten days:", saved.tail(10).sum().round().to_dict())
    draw(saved, chart)


def draw(saved: pd.DataFrame, chart: Path) -> None:
    from matplotlib.dates import DateFormatter
    from matplotlib.figure import Figure

    axes = (figure := Figure(figsize=(8, 3.6), layout="constrained")).subplots()
    axes.plot(saved["nightly"], color="#1f5fa8", marker=".", label="Retrained every night")
    axes.plot(saved["never"], color="#888888", marker=".", label="Never retrained")
    bad = saved["nightly"][pd.to_datetime(list(SPOILT))]
    axes.plot(bad, "o", color="#c0392b", fillstyle="none", ms=10, label="A bad night, not promoted")
    for days, words in [(0, "New fraud begins"), (8, "Its first labels are in")]:
        axes.axvline(when := NEW_FRAUD_FROM + timedelta(days), color="#444444", lw=0.7, ls=":")
        axes.annotate(f" {words}", (when, 0.03), xycoords=("data", "axes fraction"), fontsize=9)
    axes.set(ylabel="Money saved each day", ylim=(0, None))
    axes.xaxis.set_major_formatter(DateFormatter("%d %b"))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside upper center", ncols=3)
    figure.savefig(chart, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--nights", type=int, default=len(NIGHTS), help="stop after so many more")
    arguments = parser.parse_args()
    folder = arguments.folder
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
    if not (folder / "days").exists():
        folder.mkdir(parents=True, exist_ok=True)
        prepare(folder)
    left = [night for night in NIGHTS if not (folder / "nightly" / f"{night}.parquet").exists()]
    with prefect_server():
        replay(folder, left[: arguments.nights])
    if len(left) <= arguments.nights:
        summarise(folder, folder / "replay.png")
