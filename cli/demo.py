"""The whole job on simulated card payments: train on the past, then score what came next."""

import shlex
from pathlib import Path

from csdt.cli.terminal import say
from csdt.cli.training import run_training
from csdt.tasks.scoring_job import score_data
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.costs import CostSettings
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.simulator import simulate_payments
from csdt_lib.store.writing import require_usable_store
from csdt_lib.tables.writing import write_table

PAST_ROWS = 100_000
NEW_ROWS = 5_000


def run_demo(store: Path, seed: int) -> None:
    require_usable_store(store)
    past, new, scores = (store / f"simulated_{name}.csv" for name in ("past", "new", "scores"))
    payments = simulate_payments(PAST_ROWS + NEW_ROWS, seed)
    write_table(payments.head(PAST_ROWS), past)
    write_table(payments.tail(NEW_ROWS).drop(columns="is_fraud"), new)
    say(f"This demo uses simulated data: {PAST_ROWS:,} made-up card payments.", style="yellow")

    flags = "--target is_fraud --cost-fn amount --cost-fp 5 --cost-tp 5 --ignore payment_id"
    _show_command("train", past, *flags.split(), "--seed", seed, "--out", store)
    settings = TrainSettings(
        data=past.absolute(),
        out=store.absolute(),
        target="is_fraud",
        costs=CostSettings(fn="amount", fp=5, tp=5),
        ignore=("payment_id",),
        seed=seed,
    )
    run_training(settings, simulated=True)

    _show_command("score", store, new, "--out", scores)
    say(*score_data(ScoreSettings(model=store, data=new, out=scores)).describe())


def _show_command(*words: object) -> None:
    say("", f"$ csdt {shlex.join(map(str, words))}", "", style="cyan")
