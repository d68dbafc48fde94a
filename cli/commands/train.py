"""Train a model, estimate what it saves, and make it live if it holds up."""

from typing import Any

import typer

from csdt.cli.config import ConfigFlag, config_for, read_settings
from csdt.cli.flags import takes_settings
from csdt_lib.settings import TrainSettings

app = typer.Typer()


@app.command(help=__doc__)
@takes_settings(TrainSettings)
def train(config: ConfigFlag = None, **flags: Any) -> None:
    settings = read_settings(TrainSettings, flags, config_for(flags, config))

    from csdt.cli.training import run_training

    run_training(settings)
