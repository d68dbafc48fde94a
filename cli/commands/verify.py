"""Find any changed or missing file in a store, and confirm a model from its data."""

from pathlib import Path
from typing import Annotated

import typer

from csdt.cli.terminal import say
from csdt_lib.errors import InputError

app = typer.Typer()


@app.command(help=__doc__)
def verify(
    store: Annotated[Path, typer.Argument(help="The store.")],
    retrain: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Also train this run, or `live`, again from its data."),
    ] = None,
    data: Annotated[Path | None, typer.Option(help="Where that data is now.")] = None,
    labels: Annotated[Path | None, typer.Option(help="Where its chargebacks are now.")] = None,
) -> None:
    from csdt_lib.store.layout import RUNS
    from csdt_lib.store.live import find_run, history_of, live_run
    from csdt_lib.store.verifying import faults_of

    if faults := faults_of(store):
        raise InputError("\n  ".join([f"The store {store} is not intact.", *faults]))
    history = history_of(store)
    say(
        f"The store is intact. Runs: {len(history.trained):,}. Events: {len(history.entries):,}.",
        f"The history's last hash is {history.last_hash}.",
    )
    if retrain or data or labels:
        from csdt.cli.retraining import confirm

        is_live = retrain is None or retrain == "live"
        run = live_run(store) if is_live else store / RUNS / find_run(history, str(retrain))
        confirm(run, data, labels)
