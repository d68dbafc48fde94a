"""Run the comparison flow for someone who is watching."""

from pathlib import Path

import pandas as pd

from csdt.cli.terminal import say
from csdt.cli.watching import watching
from csdt.flows.preflight import preflight
from csdt_lib.errors import InputError
from csdt_lib.estimators.by_name import refuse_unsuited
from csdt_lib.evaluation.contest import Standing
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.methods import methods_of
from csdt_lib.tables.writing import write_table

TITLES = ("Method", "Savings", "Cost per row", "Errors", "Splits", "Fit (s)", "p")
LEGEND = (
    "Every figure is from held-out rows, the same for each method. p is the chance of so wide a "
    "gap to the first, were the two equally good. The first was picked on these rows, so its lead "
    "is a little flattered."
)


def run_comparison(settings: TrainSettings, out: Path | None) -> None:
    preflight(settings)
    methods = methods_of(settings)
    for recipe in methods.values():
        refuse_unsuited(recipe)
    if out and out.exists() and out.samefile(settings.data):
        raise InputError(f"--out would overwrite the data, {out}.")
    say(f"Comparing {len(methods)} methods on {settings.data.name}", style="bold")
    with watching("csdt.flows.comparison", "csdt.data_contracts.suite"):
        from csdt.flows.comparison import compare

        ranked, notes = compare(settings)
    title, *lines = _aligned([TITLES, *map(_cells, ranked)])
    say("", title, style="bold")
    say(*lines, "")
    say(LEGEND, style="dim")
    say(*notes, style="yellow")
    if out:
        write_table(pd.DataFrame([each.model_dump() for each in ranked]), out)


def _cells(each: Standing) -> tuple[str, ...]:
    savings = "undefined" if each.savings is None else f"{each.savings:.3f}"
    figures = (
        f"{each.cost:,.4g}",
        f"{each.errors:.2%}",
        f"{each.splits:,.0f}",
        f"{each.seconds:.2f}",
    )
    return each.method, savings, *figures, "" if each.p_value is None else f"{each.p_value:.2f}"


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
