"""The command that repeats a run."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from csdt_lib.settings import TrainSettings
from csdt_lib.settings.base import Flag, Settings
from csdt_lib.settings.operation import ServiceSettings

CONFIG = "repeat.toml"
# These name people and machines, and a report gets passed on. None of them shapes the model.
WITHHELD = {"data", "out", *ServiceSettings.model_fields}


class Recipe(NamedTuple):
    command: list[str]  # in pieces that should not break across lines
    config: str


def repeat(settings: TrainSettings) -> Recipe:
    """Flags for what differs from the defaults, and a file for the settings that have none."""
    chosen = settings.model_dump(exclude=WITHHELD, exclude_defaults=True, exclude_none=True)
    costs = chosen.pop("costs", {})
    flags = [*_flags(settings, chosen, "--"), *_flags(settings.costs, costs, "--cost-")]
    config = tomlkit.dumps(chosen | ({"costs": costs} if costs else {}))
    start = f"csdt train {shlex.quote(settings.data.name)}"
    return Recipe([start, *flags, *[f"--config {CONFIG}"] * bool(config), "--out STORE"], config)


def _flags(settings: Settings, chosen: dict[str, Any], prefix: str) -> Iterator[str]:
    """Each setting that has a flag leaves `chosen`."""
    for name, field in type(settings).model_fields.items():
        if name not in chosen or not any(isinstance(each, Flag) for each in field.metadata):
            continue
        value, words = chosen.pop(name), name.replace("_", "-")
        if isinstance(value, bool):
            yield f"{prefix}{'' if value else 'no-'}{words}"
        else:
            values = value if isinstance(value, tuple) else [value]
            yield from (f"{prefix}{words} {shlex.quote(_text(each))}" for each in values)


def _text(value: object) -> str:
    if isinstance(value, Path):
        return value.name
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
