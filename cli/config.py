"""Merge `csdt.toml` and the flags into one run's settings."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from csdt.cli.flags import parts_of
from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.settings.base import Settings
from csdt_lib.settings.costs import CostSettings

Wanted = TypeVar("Wanted", bound=Settings)
ConfigFlag = Annotated[Path | None, typer.Option(help="A csdt.toml. Flags win over it.")]


def read_settings(
    kind: type[Wanted], flags: Mapping[str, Any], config: Path | None = None
) -> Wanted:
    """Flags win over the file. A flag is named as its setting, or `cost_` and a cost's cell."""
    paths = [
        name for name, field in kind.model_fields.items() if Path in parts_of(field.annotation)
    ]
    values = _read(config, paths) if config else {}
    for name, value in flags.items():
        if value in (None, (), []):
            continue
        if name in paths:
            values[name] = Path(value).absolute()
        elif name.startswith("cost_"):
            values.setdefault("costs", {})[name.removeprefix("cost_")] = value
        else:
            values[name] = value
    try:
        return kind.model_validate(({"costs": {}} if "costs" in kind.model_fields else {}) | values)
    except ValidationError as error:
        raise InputError("\n".join(_in_words(each, kind) for each in error.errors())) from error


def _read(config: Path, paths: list[str]) -> dict[str, Any]:
    """Paths in the file are taken from the file's own folder, wherever the command is run."""
    try:
        values = tomllib.loads(config.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {config}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{config} is not valid TOML: {error}.") from error
    if not isinstance(values.get("costs", {}), dict):
        raise InputError(f"In {config}, costs must be a table: [costs], then fn = and fp =.")
    for name in paths:
        if isinstance(values.get(name), str):
            values[name] = config.absolute().parent / Path(values[name]).expanduser()
    return values


def _in_words(problem: ErrorDetails, kind: type[Settings]) -> str:
    is_cost = problem["loc"][0] == "costs"
    parts = [str(part) for part in problem["loc"][: 2 if is_cost else 1]]
    setting = ".".join(parts)
    if problem["type"] == "extra_forbidden":
        known = (CostSettings if is_cost else kind).model_fields
        return f"There is no setting {setting!r}.{nearest_hint(parts[-1], known)}"
    flag = "--" + setting.replace("costs.", "cost-").replace("_", "-")
    if problem["type"] == "missing":
        return f"Give {'DATA' if setting == 'data' else flag}, or set {setting} in a --config file."
    reason = problem["msg"].removeprefix("Value error, ")
    return f"Bad value for {setting} ({flag}): {reason}."
