"""Decide each row, with its probability, expected saving and reason."""

from typing import Any

import typer

from csdt.cli.config import read_settings
from csdt.cli.flags import takes_settings
from csdt.cli.terminal import say
from csdt_lib.settings.scoring import ScoreSettings

app = typer.Typer()


@app.command(help=__doc__)
@takes_settings(ScoreSettings)
def score(**flags: Any) -> None:
    settings = read_settings(ScoreSettings, flags)
    if settings.needs_prefect:
        from csdt.cli.watching import watching

        with watching("csdt.flows.scoring"):
            from csdt.flows.scoring import score as score_in_flow

            scored = score_in_flow(settings)
    else:
        from csdt.tasks.scoring_job import score_data

        scored = score_data(settings)
    say(*scored.describe())
