"""The first `csdt.toml` and contract for a table."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit

from csdt.cli.config import CONFIG
from csdt.data_contracts.contract import Contract
from csdt.data_contracts.drafting import draft_for
from csdt_lib.errors import InputError
from csdt_lib.run_record import LeftOut
from csdt_lib.settings.costs import CostSettings
from csdt_lib.settings.intake import InitSettings, ReadingSettings
from csdt_lib.store.layout import CONTRACT


def start_project(settings: InitSettings, folder: Path) -> list[str]:
    """Write the two files, and say what was guessed."""
    for path in (folder / CONFIG, folder / CONTRACT):
        if path.exists():
            raise InputError(f"{path} exists already. Move it away, or name another --folder.")
    contract, left_out, costs, rows, columns = draft_for(settings)
    are_stated = settings.costs != CostSettings()
    lines = [
        *_on_data(settings, folder, contract, left_out),
        *_on_costs(costs, contract, are_stated),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CONTRACT).write_bytes(contract.to_json().encode())
    (folder / CONFIG).write_bytes("\n".join([*lines, ""]).encode())
    guess = "" if settings.target else ", a guess"
    return [
        f"Read {rows:,} rows and {columns} columns of {settings.data.name}.",
        f"Target: {contract.target}{guess}. Positive class: {contract.positive}.",
        f"Wrote {folder / CONFIG} and {folder / CONTRACT}.",
        f"{'Next' if are_stated else 'Put in your own costs, then'}: "
        f"csdt train --config {shlex.quote(str(folder / CONFIG))}",
    ]


def _on_data(
    settings: InitSettings, folder: Path, contract: Contract, left_out: LeftOut
) -> Iterator[str]:
    yield "# Every flag of `csdt train --help` is a key here. Paths start from this file's folder."
    yield _entry("data", os.path.relpath(settings.data, folder.resolve()))
    yield _entry("out", "store", "where runs and their history are kept")
    yield _entry("contract", CONTRACT, "what every later file must be like")
    hints = settings.model_dump(include=set(ReadingSettings.model_fields), exclude_defaults=True)
    yield from (_entry(name, value) for name, value in hints.items())
    yield ""
    yield _entry("target", contract.target)
    yield _entry("positive", str(contract.positive), "the class to catch; the contract has it too")
    ignored = [name for name, why in left_out.items() if why == "ignored"]
    yield "# List every column that is filled in only after the decision, such as a note."
    yield _entry("ignore", ignored, "columns not to learn from")
    yield from (
        f"# Left out: {_toml(n)} ({why})" for n, why in left_out.items() if n not in ignored
    )
    if times := [name for name, each in contract.columns.items() if each.kind == "time"]:
        yield ""
        yield "# To be judged on later rows, as a live model is, fill in these two."
        yield "# " + _entry("time", times[0])
        yield "# " + _entry("label_delay", "7d", "how long a label takes to arrive")


def _on_costs(costs: CostSettings, contract: Contract, are_stated: bool) -> Iterator[str]:
    yield ""
    yield "# Each cost is a number, or arithmetic on columns."
    if not are_stated:
        yield "# These are only examples: put in your own."
    if costs.matrix or len(contract.classes) > 2:
        yield "[costs.matrix]  # actual class = { predicted class = cost }; other errors cost 1"
        for actual, line in costs.matrix.items():
            cells = ", ".join(_entry(predicted, cost) for predicted, cost in line.items())
            yield f"{tomlkit.key(actual).as_string()} = {{ {cells} }}"
        return
    if costs.fn is None:
        yield '# With fn = "amount", fp = 5 and tp = 5, a miss loses the amount; an alert costs 5.'
    yield "[costs]"
    yield _entry("fn", 1 if costs.fn is None else costs.fn, "missing a positive")
    yield _entry("fp", 1 if costs.fp is None else costs.fp, "flagging a negative")
    yield _entry("tp", costs.tp, "flagging a positive")
    yield _entry("tn", costs.tn, "passing a negative")


def _entry(key: str, value: Any, comment: str = "") -> str:
    return f"{tomlkit.key(key).as_string()} = {_toml(value)}" + (comment and f"  # {comment}")


def _toml(value: Any) -> str:
    """On one line and escaped, so that a column's name can never become a setting."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return str(tomlkit.item(int(value) if is_whole else value).as_string())
