"""Train and score on simulated card payments."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

FOLDER = Path("csdt-demo")


@app.command(help=__doc__)
def demo(
    out: Annotated[Path, typer.Option(help="The folder for its data and runs.")] = FOLDER,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds data and model.")] = 0,
) -> None:
    from csdt.cli.demo import run_demo

    run_demo(out, seed)
