"""Render the report. Each template named `NN_name.html` is one section, in that order."""

import base64
import hashlib
from fnmatch import fnmatch
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from csdt_lib.model.model import Model
from csdt_lib.model.text import points_rule, reading_notes
from csdt_lib.report import concerns, decision, formats, gains, readability, scorecard, tree
from csdt_lib.run_record import RunRecord, riskiest_rules

FORMAT_VERSION = 1


def render_report(record: RunRecord, model: Model) -> str:
    """The whole page. It sees only the record and the model, so it cannot hold a row."""
    templates = _templates()
    facts = {"record": record, "model": model, "result": record.evaluation}
    names = templates.list_templates(filter_func=lambda name: fnmatch(name, "[0-9][0-9]_*.html"))
    sections = {
        name.removesuffix(".html")[3:]: templates.get_template(name).make_module(facts)
        for name in names
    }
    style = templates.get_template("style.css").render()
    return templates.get_template("page.html").render(
        facts,
        sections={anchor: body for anchor, body in sections.items() if str(body).strip()},
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        format_version=FORMAT_VERSION,
    )


@cache
def _templates() -> Environment:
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
        concerns=concerns,
        decision=decision,
        gains=gains,
        readability=readability,
        scorecard=scorecard,
        tree=tree,
        points_rule=points_rule,
        reading_notes=reading_notes,
        riskiest_rules=riskiest_rules,
    )
    return templates
