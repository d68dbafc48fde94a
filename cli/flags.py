"""A command's flags, made from the settings' own fields so that each is declared once."""

from collections.abc import Callable, Collection, Iterator
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from csdt_lib.settings.base import Flag, Settings
from csdt_lib.settings.costs import CostSettings

MAX_METAVAR = 10  # longer lists of choices would wrap in the middle of a word

Command = Callable[..., None]


def takes_settings(
    settings: type[Settings], without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Put the settings' flags in place of the command's `**flags`. Those not given are None."""

    def decorate(command: Command) -> Command:
        own = Signature.from_callable(command).parameters.values()
        named = [each for each in own if each.kind is not Parameter.VAR_KEYWORD]
        made = [_parameter(*each) for each in flagged_fields(settings) if each[0] not in without]
        command.__signature__ = Signature(named + made)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in named + made}
        return command

    return decorate


def flagged_fields(
    settings: type[Settings], prefix: str = ""
) -> Iterator[tuple[str, FieldInfo, Flag]]:
    for name, field in settings.model_fields.items():
        if field.annotation is CostSettings:
            yield from flagged_fields(CostSettings, "cost_")
        yield from ((prefix + name, field, each) for each in field.metadata if type(each) is Flag)


def parts_of(annotation: Any) -> list[Any]:
    """A type and all those inside it."""
    return [annotation, *(part for each in get_args(annotation) for part in parts_of(each))]


def _parameter(name: str, field: FieldInfo, flag: Flag) -> Parameter:
    is_list = any(get_origin(part) is tuple for part in parts_of(field.annotation))
    kind = list[str] if is_list else _plain_type(field.annotation)
    default = flag.default if field.is_required() or field.default in (None, ()) else field.default
    words, metavar = flag.help + " Repeatable." * is_list, flag.metavar
    if get_origin(kind) is Literal and len("|".join(choices := get_args(kind))) > MAX_METAVAR:
        words, metavar = f"{words} One of {', '.join(choices)}.", "NAME"
    shown = (typer.Argument if flag.is_argument else typer.Option)(
        help=words,
        metavar=metavar,
        show_default=default is not None and str(default),
        rich_help_panel=None if flag.is_argument else flag.panel,
    )
    annotation = Annotated[kind | None, shown]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _plain_type(annotation: Any) -> Any:
    """What Typer parses. The rest arrives as text, for pydantic to parse."""
    parts = parts_of(annotation)
    choices = (part for part in parts if get_origin(part) is Literal)
    simple = (kind for kind in (str, Path, bool, float, int) if kind in parts)
    return next(simple, None) or next(choices, str)
