"""Start a local Prefect server, and train, score and compare on a schedule until stopped."""

import os
from pathlib import Path
from typing import Annotated

import typer

from csdt.cli.config import CONFIG, read_settings
from csdt.cli.terminal import say
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.scoring import ScoreSettings

app = typer.Typer()


@app.command(help=__doc__)
def serve(
    config: Annotated[Path, typer.Option(help="The training settings.")] = CONFIG,
    score: Annotated[
        Path | None, typer.Option(metavar="DATA", help="What to score; {day} is yesterday.")
    ] = None,
    scores: Annotated[Path | None, typer.Option(metavar="FILE", help="Where scores go.")] = None,
    queue: Annotated[Path | None, typer.Option(metavar="FILE", help="Where alerts go.")] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="A table for scores.")] = None,
    train_at: Annotated[str, typer.Option(metavar="CRON", help="When to train.")] = "0 2 * * *",
    score_at: Annotated[str, typer.Option(metavar="CRON", help="When to score.")] = "0 6 * * *",
    compare_at: Annotated[
        str, typer.Option(metavar="CRON", help="When to compare.")
    ] = "0 12 * * 0",
    port: Annotated[int, typer.Option(min=1, max=65535, help="On loopback.")] = 4200,
) -> None:
    from csdt.flows.preflight import preflight_schedule
    from csdt.flows.server import password_file, prefect_server

    training, scoring = read_settings(TrainSettings, {}, config), None
    if score or scores or queue or table:
        shared = training.model_fields_set & ScoreSettings.model_fields.keys() - {"model", "data"}
        flags = {
            "model": training.out,
            "data": score,
            "out": scores,
            "queue": queue,
            "table": table,
        }
        scoring = read_settings(ScoreSettings, training.model_dump(include=shared) | flags)
    preflight_schedule(training, scoring)

    is_our_own = "PREFECT_API_URL" not in os.environ
    with prefect_server(preload=["csdt.flows.serving"], port=port):
        from csdt.flows import serving

        deployments = serving.deployments(training, scoring, train_at, score_at, compare_at)
        say(*map(serving.in_words, deployments))
        if is_our_own:
            say(f"Runs and logs: http://127.0.0.1:{port}, with the password in {password_file()}")
        say("Stop with Ctrl-C.")
        serving.run_until_stopped(deployments)
