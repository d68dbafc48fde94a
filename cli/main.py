"""The `csdt` command."""

from importlib import import_module
from pkgutil import iter_modules

import typer

from csdt.cli import commands
from csdt.cli.terminal import say
from csdt_lib.errors import InputError

app = typer.Typer(
    help="Small, readable decision models that minimise the money lost to fraud.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they can print variables, and so rows
)
for module in iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(import_module(module.name).app)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="csdt")
    except (InputError, OSError) as error:
        say(f"Error: {error}", style="red", error=True)
        raise SystemExit(1) from error
