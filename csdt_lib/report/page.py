"""Render the report. Each template named `NN_name.html` is one section, in that order.

A template fetches the Python that it needs by itself, as in `code("report.gains")`.
"""

import base64
import hashlib
from fnmatch import fnmatch
from functools import cache
from importlib import import_module
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateModule

from csdt_lib.model.model import Model
from csdt_lib.report import formats, summary
from csdt_lib.run_record import RunRecord

FORMAT_VERSION = 1


def render_report(record: RunRecord, model: Model) -> str:
    """The whole page. It sees only the record and the model, so it cannot hold a row."""
    facts = {
        "record": record,
        "model": model,
        "result": record.evaluation,
        "has_cases": summary.has_cases(record),
    }
    style = environment().get_template("style.css").render()
    return (
        environment()
        .get_template("page.html")
        .render(
            facts,
            sections=sections(facts, "[0-9][0-9]_*.html"),
            style=style,
            style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
            format_version=FORMAT_VERSION,
        )
    )


def sections(facts: dict[str, Any], *patterns: str) -> dict[str, TemplateModule]:
    """The templates that match and have something to say, by their anchors."""
    templates = environment()
    made = {
        name.removesuffix(".html")[3:]: templates.get_template(name).make_module(facts)
        for name in templates.list_templates()
        if any(fnmatch(name, pattern) for pattern in patterns)
    }
    return {anchor: body for anchor, body in made.items() if str(body).strip()}


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(formats.FILTERS)
    templates.globals.update(formats=formats, code=lambda name: import_module(f"csdt_lib.{name}"))
    return templates
