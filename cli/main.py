"""The `csdt` command."""

import ast
import os
import signal
import sys
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from threading import Timer
from typing import Annotated

import typer

from csdt.cli.terminal import say, showing_notices
from csdt.tasks.garbage import collect_seldom
from csdt_lib.errors import InputError

COMMANDS = sorted(Path(__file__).with_name("commands").glob("[a-z]*.py"))


def main(arguments: list[str] | None = None) -> None:
    words = sys.argv[1:] if arguments is None else arguments
    if arguments is None:  # the process is ours
        collect_seldom()
        sys.unraisablehook = _keep_ctrl_c
    try:
        with showing_notices():
            app_for(words)(words, prog_name="csdt")
    except (InputError, OSError) as error:
        say(f"Error: {error}", style="red", error=True)
        raise SystemExit(1) from error


def _keep_ctrl_c(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops one that arrives while an object is finalised, so it is sent again."""
    if dropped.exc_type is KeyboardInterrupt:
        Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(dropped)


def app_for(words: Collection[str]) -> typer.Typer:
    """Only a command that is named is imported. `--help` lists the rest by their docstrings."""
    app = typer.Typer(
        callback=_csdt,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,  # they can print variables, and so rows
    )
    for file in COMMANDS:
        if file.stem in words:
            app.add_typer(import_module(f"csdt.cli.commands.{file.stem}").app)
        else:
            app.command(file.stem, help=ast.get_docstring(ast.parse(file.read_bytes())))(_listed)
    return app


def _listed() -> None:
    """Stands for a command that was not asked for."""


def _say_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"csdt {version('csdt')}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_say_version, is_eager=True, help="Show the version.")


def _csdt(version: Annotated[bool, _VERSION] = False) -> None:
    """Small, readable decision models that minimise the money lost to fraud."""
