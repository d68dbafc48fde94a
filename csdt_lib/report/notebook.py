"""A model as a notebook shows it: the report's own drawing, in a frame that keeps its styles in."""

from csdt_lib.model.model import Model
from csdt_lib.report.page import environment, sections


def model_html(model: Model) -> str:
    drawn = sections({"model": model, "record": None, "result": None}, "3[0-9]_*.html", "40_*.html")
    return environment().get_template("notebook.html").render(sections=drawn)
