"""Merge `csdt.toml` and the flags into one run's settings."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.settings import CostSettings, TrainSettings

PATHS = ("data", "out", "contract")


def train_settings(flags: Mapping[str, Any], config: Path | None = None) -> TrainSettings:
    """Flags win over the file. A flag is named as its setting, or `cost_` and a cost's cell."""
    values = _read(config) if config else {}
    for name, value in flags.items():
        if value in (None, (), []):
            continue
        if name in PATHS:
            values[name] = Path(value).absolute()
        elif name.startswith("cost_"):
            values.setdefault("costs", {})[name.removeprefix("cost_")] = value
        else:
            values[name] = value
    try:
        return TrainSettings.model_validate({"costs": {}} | values)
    except ValidationError as error:
        raise InputError("\n".join(map(_in_words, error.errors()))) from error


def _read(config: Path) -> dict[str, Any]:
    """Paths in the file are taken from the file's own folder, wherever the command is run."""
    try:
        values = tomllib.loads(config.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {config}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{config} is not valid TOML: {error}.") from error
    if not isinstance(values.get("costs", {}), dict):
        raise InputError(f"In {config}, costs must be a table: [costs], then fn = and fp =.")
    for name in PATHS:
        if isinstance(values.get(name), str):
            values[name] = config.absolute().parent / Path(values[name]).expanduser()
    return values


def _in_words(problem: ErrorDetails) -> str:
    is_cost = problem["loc"][0] == "costs"
    parts = [str(part) for part in problem["loc"][: 2 if is_cost else 1]]
    setting = ".".join(parts)
    if problem["type"] == "extra_forbidden":
        known = (CostSettings if is_cost else TrainSettings).model_fields
        return f"There is no setting {setting!r}.{nearest_hint(parts[-1], known)}"
    flag = "--" + setting.replace("costs.", "cost-").replace("_", "-")
    if problem["type"] == "missing":
        return f"Give {'DATA' if setting == 'data' else flag}, or set {setting} in a --config file."
    reason = problem["msg"].removeprefix("Value error, ")
    return f"Bad value for {setting} ({flag}): {reason}."
