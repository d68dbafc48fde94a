"""The settings page is current. Run as a script, as `make docs` does, this brings it up to date."""

from itertools import groupby
from pathlib import Path
from typing import Literal, get_args, get_origin

from csdt.cli.flags import flagged_fields, parts_of
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.costs import CostSettings
from csdt_lib.settings.evaluating import EvaluateSettings
from csdt_lib.settings.features import Features, Spending
from csdt_lib.settings.intake import ReadingSettings
from csdt_lib.settings.lookups import Lookup
from csdt_lib.settings.models import MODEL_OPTIONS
from csdt_lib.settings.scoring import ScoreSettings

PAGE = Path(__file__).parents[2] / "docs/reference/settings.md"
BY_HAND, MARK, GENERATED = PAGE.read_text().partition("-->\n")
FIRST = ("Run", "Data", "Costs", "Model", "Evaluation")
KINDS = {bool: "true or false", int: "whole number", float: "number", Path: "path", str: "text"}
PLACEHOLDERS = {"COL": "column", "N|URL": "number or URL", "URL": "URL", "CHAR": "character"}
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def test_the_page_is_current():
    assert generated() == GENERATED, "Run `make docs`."


def test_the_settings_that_have_no_flag_are_described_by_hand():
    for settings in (TrainSettings, CostSettings, Features, Spending, Lookup):
        flagged = {name for name, _, _ in flagged_fields(settings)}
        for name in settings.model_fields.keys() - flagged - {"costs"}:
            assert f"{name}`" in BY_HAND


def generated():
    training = list(flagged_fields(TrainSettings))
    in_help = [flag.panel for _, _, flag in training]
    panels = sorted(dict.fromkeys(in_help), key=lambda panel: not panel.startswith(FIRST))
    training.sort(key=lambda each: panels.index(each[2].panel))
    parts = ["\n## csdt train\n"]
    for panel, fields in groupby(training, lambda each: each[2].panel):
        parts += [f"### {panel.split(':')[0]}\n", table(fields)]
    parts += ["### Which model takes which setting\n", options_by_model()]
    for command, settings in [("score", ScoreSettings), ("evaluate", EvaluateSettings)]:
        own = (f for f in flagged_fields(settings) if f[0] not in ReadingSettings.model_fields)
        note = "It reads no `csdt.toml`. It takes these flags, and those for reading above.\n"
        parts += [f"## csdt {command}\n", note, table(own)]
    return "\n".join(parts)


def table(fields):
    lines = ["| Setting | Meaning | Takes | Default |", "|---|---|---|---|"]
    for name, field, flag in sorted(fields, key=lambda each: not each[1].is_required()):
        key = name.replace("cost_", "costs.") if name.startswith("cost_") else name
        meaning, kind = flag.help, takes(field, flag)
        if kind.count("`,") > 2:  # so many choices would squeeze the other columns
            meaning, kind = f"{meaning} One of {kind}.", "name"
        lines.append(f"| `{key}` | {meaning} | {kind} | {default_of(field, flag)} |")
    return "\n".join(lines) + "\n"


def takes(field, flag):
    parts = parts_of(field.annotation)
    choices = [each for part in parts if get_origin(part) is Literal for each in get_args(part)]
    if any(get_origin(part) is tuple for part in parts):
        return "list of models" if choices else "list of columns"
    if choices:
        return ", ".join(f"`{each}`" for each in choices)
    if flag.metavar:
        return PLACEHOLDERS.get(flag.metavar, flag.metavar.lower())
    bounds = (
        f"{sign} {getattr(rule, name):,}"
        for rule in field.metadata
        for name, sign in BOUNDS.items()
        if hasattr(rule, name)
    )
    return ", ".join([next(word for kind, word in KINDS.items() if kind in parts), *bounds])


def default_of(field, flag):
    if field.is_required():
        return "required"
    value = flag.default if field.default in (None, ()) else field.default
    return "" if value is None else str(value).lower() if isinstance(value, bool) else value


def options_by_model():
    models = {}
    for model, options in MODEL_OPTIONS.items():
        models.setdefault(tuple(options), []).append(model)
    lines = ["| `model` | Its own settings |", "|---|---|"]
    for options, names in models.items():
        lines.append(f"| `{'`, `'.join(names)}` | `{'`, `'.join(options)}` |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(BY_HAND + MARK + generated())
