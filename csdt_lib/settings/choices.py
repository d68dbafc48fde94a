"""Choices that follow from the modules of a package, so that adding one takes only its file."""

from pathlib import Path
from pkgutil import iter_modules
from typing import Any, Literal


def choice_of_modules(package: str, *others: str, joint: str = "_") -> Any:
    """The `Literal` of their names, after the `others`. None is imported, so `--help` is quick."""
    folder = Path(__file__).parents[1].joinpath(*package.split("."))
    names = [each.name.replace("_", joint) for each in iter_modules([str(folder)])]
    return Literal[(*others, *names)]
