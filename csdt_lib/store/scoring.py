"""Score a file with a stored model."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.model.model import load_model
from csdt_lib.store.history import find_model
from csdt_lib.store.layout import is_within_runs
from csdt_lib.tables.privacy import id_columns
from csdt_lib.tables.reading import match_columns, read_table
from csdt_lib.tables.writing import write_table


@dataclass(frozen=True)
class Scored:
    """What `score_file` did. `expected_saving` is the sum over the alerts."""

    model: Path
    out: Path
    rows: int
    alerts: int
    expected_saving: float
    unseen_levels: dict[str, int]

    def describe(self) -> list[str]:
        return [
            f"Scored {self.rows:,} rows with {self.model}",
            f"Alerts: {self.alerts:,}, expected to save {self.expected_saving:,.0f}",
            *(
                f"Levels of {column!r} not seen in training: {rows:,} of the rows"
                for column, rows in self.unseen_levels.items()
            ),
            f"Scores: {self.out}",
        ]


def score_file(model: Path, data: Path, out: Path) -> Scored:
    """Write one row to `out` for each row of `data`, in order: its ids, then its decision.

    `model` is a store (its live model), a run folder or a `model.json`.
    """
    model_path = find_model(model)
    _refuse_overwriting(out, inputs=[data, model_path])
    frozen = load_model(model_path)
    table = read_table(data, text_columns=frozen.text_columns)
    rows = match_columns(table, frozen.columns_needed)
    scores = frozen.score_rows(rows)
    write_table(pd.concat([table[id_columns(table)], scores], axis=1), out)
    alerts = scores[scores["decision"] == frozen.positive]
    return Scored(
        model=model_path,
        out=out,
        rows=len(scores),
        alerts=len(alerts),
        expected_saving=float(alerts["expected_saving"].sum()),
        unseen_levels=frozen.unseen_levels(rows),
    )


def _refuse_overwriting(out: Path, inputs: list[Path]) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"Will not write the scores over their own input, {out}.")
    if is_within_runs(out):
        raise InputError(f"Will not write the scores to {out}: finished runs never change.")
