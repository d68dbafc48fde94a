"""`csdt demo`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="The folder for its data and runs.")] = Path(
        "csdt-demo"
    ),
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds data and model.")] = 0,
) -> None:
    """Train and score on simulated card payments."""
    from csdt.cli.demo import run_demo

    run_demo(out, seed)
