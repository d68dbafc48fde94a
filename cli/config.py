"""Merge `csdt.toml` and the flags into one run's settings."""

import tomllib
from collections.abc import Mapping
from inspect import isclass
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_origin

import typer
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from csdt.cli.flags import flagged_fields, parts_of
from csdt.cli.terminal import say
from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.settings.base import Settings
from csdt_lib.tables.formats.c50 import files as c50_files

Wanted = TypeVar("Wanted", bound=Settings)
CONFIG = Path("csdt.toml")
ConfigFlag = Annotated[
    Path | None,
    typer.Option(
        help="A settings file. Flags win over it.", show_default=f"without DATA, {CONFIG}"
    ),
]


def config_for(flags: Mapping[str, Any], config: Path | None) -> Path | None:
    """A command that names neither data nor a settings file means this folder's."""
    if config or flags["data"] or not CONFIG.is_file():
        return config
    say(f"Settings: {CONFIG}", style="dim")
    return CONFIG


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
    if "costs" in kind.model_fields and c50_files.is_c50(values.get("data")):
        values = _with_c50_settings(values)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = dict.fromkeys(_in_words(each, kind) for each in error.errors())
        raise InputError("\n".join(problems)) from None  # the cause would quote the values


def _read(config: Path, paths: list[str]) -> dict[str, Any]:
    """Paths in the file are taken from the file's own folder, wherever the command is run."""
    try:
        values = tomllib.loads(config.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {config}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{config} is not valid TOML in UTF-8: {error}.") from error
    if not isinstance(values.get("costs", {}), dict):
        raise InputError(f"In {config}, costs must be a table: [costs], then fn = and fp =.")
    for name in paths:
        if isinstance(values.get(name), str):
            values[name] = config.absolute().parent / Path(values[name]).expanduser()
    return values


def _with_c50_settings(values: dict[str, Any]) -> dict[str, Any]:
    """C5.0's files name the target, the columns not to learn from and the costs."""
    from csdt_lib.tables.formats.c50.names import WEIGHT, read_costs, read_names

    data, encoding, ignore = values["data"], values.get("encoding"), values.get("ignore", [])
    names = read_names(c50_files.files_of(data)[0], encoding)
    if isinstance(ignore, list | tuple):
        ignore = list(dict.fromkeys([*ignore, *names.unused]))
    if WEIGHT not in ignore and any(each.name == WEIGHT for each in names.attributes):
        raise InputError(
            f"The command takes no {WEIGHT!r}. Add --ignore '{WEIGHT}', and multiply the costs "
            f"by `{WEIGHT}` if they should follow it."
        )
    stated: dict[str, Any] = {"target": names.target}
    if "costs" not in values and (costs := c50_files.beside(data, ".costs")).is_file():
        stated["costs"] = {"matrix": read_costs(costs, encoding)}
    return stated | values | {"ignore": ignore}


def _in_words(problem: ErrorDetails, kind: type[Settings]) -> str:
    """No value is quoted: it may hold a password."""
    keys, known = _located(problem["loc"], kind)
    setting, reason = ".".join(keys), problem["msg"].removeprefix("Value error, ")
    if not keys:
        return f"Bad settings: {reason}."
    if problem["type"] == "extra_forbidden":
        hint = nearest_hint(keys[-1], known)
        if len(keys) > 1 and keys[-1] in kind.model_fields:
            hint = " Move it above the first [table] of the file."
        return f"There is no setting {setting!r}.{hint}"
    flag = _flag(setting, kind)
    if problem["type"] == "missing":
        return f"Give {flag}, or set {setting} in a --config file." if flag else f"Set {setting}."
    if problem["type"] == "tuple_type":
        reason = "write a list, in [square brackets]"
    return f"Bad value for {setting}{f' ({flag})' if flag else ''}: {reason}."


def _located(place: tuple[int | str, ...], kind: type[Settings]) -> tuple[list[str], list[str]]:
    """The keys down to a fault without pydantic's own steps, and those known beside the last."""
    keys: list[str] = []
    known: list[str] = []
    models: list[type[BaseModel]] = [kind]
    free_keys = 0
    for step in (step for step in place if isinstance(step, str)):
        if free_keys:
            free_keys -= 1
        elif models:
            known = list(fields := models[0].model_fields)
            parts = parts_of(fields[step].annotation) if step in fields else []
            free_keys = sum(get_origin(part) is dict for part in parts)
            models = [part for part in parts if isclass(part) and issubclass(part, BaseModel)]
        else:
            break
        keys.append(step)
    return keys, known


def _flag(setting: str, kind: type[Settings]) -> str | None:
    for name, _, flag in flagged_fields(kind):
        if name == setting.replace("costs.", "cost_"):
            return name.upper() if flag.is_argument else f"--{name.replace('_', '-')}"
    return None
