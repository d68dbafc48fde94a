"""`csdt train`."""

from typing import Any

import typer

from csdt.cli.config import ConfigFlag, read_settings
from csdt.cli.flags import takes_settings
from csdt_lib.settings import TrainSettings

app = typer.Typer()


@app.command()
@takes_settings(TrainSettings)
def train(config: ConfigFlag = None, **flags: Any) -> None:
    """Train a model, estimate what it saves, and make it live if it holds up."""
    settings = read_settings(TrainSettings, flags, config)

    from csdt.cli.training import run_training

    run_training(settings)
