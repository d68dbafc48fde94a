"""Render the report. Each template named `NN_name.html` is one section, in that order."""

import base64
import hashlib
from fnmatch import fnmatch
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateModule

from csdt_lib.model.model import Model
from csdt_lib.model.text import points_rule, reading_notes
from csdt_lib.report import (
    curves,
    decision,
    formats,
    gains,
    provenance,
    readability,
    rules,
    scorecard,
    summary,
    tree,
)
from csdt_lib.run_record import RunRecord, counts_errors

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
    templates.globals.update(
        curves=curves,
        provenance=provenance,
        rules=rules,
        summary=summary,
        formats=formats,
        decision=decision,
        gains=gains,
        readability=readability,
        scorecard=scorecard,
        tree=tree,
        counts_errors=counts_errors,
        points_rule=points_rule,
        reading_notes=reading_notes,
    )
    return templates
