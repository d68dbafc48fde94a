"""The frozen model: it decides, explains, exports and saves, whichever estimator made it."""

import json
from collections.abc import Callable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import ValidationError

from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.engine.binning import Bins
from csdt_lib.engine.links import probabilities_of
from csdt_lib.engine.routing import Forest, leaves_of
from csdt_lib.errors import InputError, require_columns
from csdt_lib.model.definition import FORMAT_VERSION, Definition
from csdt_lib.model.predictor import Predictor
from csdt_lib.model.reasons import reasons
from csdt_lib.model.sql import to_sql
from csdt_lib.model.text import to_text
from csdt_lib.tables.columns import Floats, Integers, as_table, level_names, positions


class Model(Definition):
    def predict(self, table: Any, n_jobs: int | None = None) -> NDArray[Any]:
        """Each row's cheapest decision."""
        return self._labels.take(self.decide(table, n_jobs))

    def decide(self, table: Any, n_jobs: int | None = None) -> Integers:
        """Each row's cheapest decision, as a position in `classes`."""
        table = as_table(table)
        if not self.is_binary:
            expected = self.costs.expected(table, self.predict_proba(table, n_jobs), self.classes)
            return np.asarray(expected.argmin(axis=1))
        costs = self.costs.per_row(table)

        def decide_block(rows: slice, bins: Bins) -> Integers:
            return self._decisions(costs.take(rows), self._risk(bins))[0]

        return self._joined(table, decide_block, n_jobs)

    def predict_proba(self, table: Any, n_jobs: int | None = None) -> Floats:
        """Each row's probability of each of `classes`, at the true base rate."""
        return self._joined(as_table(table), lambda _, bins: self._probabilities(bins), n_jobs)

    def risk(self, table: Any, n_jobs: int | None = None) -> Floats:
        """Each row's probability of the positive class."""
        return self._joined(as_table(table), lambda _, bins: self._risk(bins), n_jobs)

    def score_rows(self, table: Any) -> pd.DataFrame:
        """`probability`, `decision`, `expected_saving` and `reason` for each row.

        The saving is that of predicting the positive class against the best other decision.
        """
        table = as_table(table)
        probabilities = self.predict_proba(table)
        risk = probabilities[:, self.positive_index]
        if self.is_binary:
            decisions, saving = self._decisions(self.costs.per_row(table), risk)
        else:
            expected = self.costs.expected(table, probabilities, self.classes)
            others = np.delete(expected, self.positive_index, axis=1).min(axis=1)
            decisions, saving = expected.argmin(axis=1), others - expected[:, self.positive_index]
        columns = {
            "probability": risk,
            "decision": self._labels.take(decisions),
            "expected_saving": saving,
            "reason": reasons(self, self._predictor, table),
        }
        return pd.DataFrame(columns, index=table.index)

    def rule_of(self, table: Any) -> Integers:
        """For a tree, each row's position in `rules()`."""
        routes = self._predictor.routes[0]
        leaves = self._joined(as_table(table), lambda _, bins: leaves_of(routes, bins), None)
        position = np.zeros(len(routes.column), np.intp)
        for index, rule in enumerate(self.rules()):
            position[rule.node] = index
        return position.take(leaves)

    def unseen_levels(self, table: Any) -> dict[str, int]:
        """For each text column that has any, the number of rows with a level new to the model."""
        table, counts = as_table(table), {}
        require_columns(self.text_columns, table.columns, "the model")
        for name in self.text_columns:
            codes, levels = level_names(table[name])
            unseen = positions(levels, self.column_named[name].levels, absent=-2) == -2
            counts[name] = int(unseen[codes].sum())
        return {name: count for name, count in counts.items() if count}

    def to_text(self) -> str:
        """The whole model in words; applied by hand, it decides as `predict` does."""
        return to_text(self)

    def to_sql(self, dialect: str = "duckdb", table: str = "t", keep: tuple[str, ...] = ()) -> str:
        """One SELECT over `table`: the `keep` columns, `probability` and `decision`."""
        return to_sql(self, dialect, table, keep)

    def to_json(self) -> str:
        indent = None if self.form == "boosted" else 1  # only a readable model is read by eye
        return self.model_dump_json(indent=indent, exclude_defaults=True) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_json().encode())

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.columns, self.trees)

    @cached_property
    def _values(self) -> list[Floats]:
        return [np.array([node.value for node in tree.nodes]) for tree in self.trees]

    @cached_property
    def _forest(self) -> Forest:
        values = [each[:, self._shown] for each in self._values]
        return Forest.of(self._predictor.routes, values, [tree.output for tree in self.trees])

    @cached_property
    def _labels(self) -> NDArray[Any]:
        return np.array(self.classes, object if isinstance(self.positive, str) else None)

    def _joined(
        self, table: pd.DataFrame, function: Callable[[slice, Bins], Any], n_jobs: int | None
    ) -> NDArray[Any]:
        return np.concatenate(self._predictor.map_blocks(table, function, n_jobs))

    def _risk(self, bins: Bins) -> Floats:
        if self.form == "tree":
            return np.asarray(self._forest.sums(bins)[0])
        return np.asarray(self._summed(bins)[0 if self.is_binary else self.positive_index])

    def _probabilities(self, bins: Bins) -> Floats:
        if self.form == "tree":
            return self._values[0].take(leaves_of(self._predictor.routes[0], bins), axis=0)
        chances = self._summed(bins)
        if not self.is_binary:
            return chances.T
        return np.column_stack([1 - chances[0], chances[0]][:: 1 if self.positive_index else -1])

    def _summed(self, bins: Bins) -> Floats:
        sums = self._forest.sums(bins, len(self.intercept))
        return probabilities_of(np.array(self.intercept)[:, None] + self.scale * sums)

    def _decisions(self, costs: RowCosts, risk: Floats) -> tuple[Integers, Floats]:
        saving = costs.expected_saving(risk)
        return (saving > 0 if self.positive_index else saving <= 0).view(np.uint8), saving


def load_model(path: str | PathLike[str]) -> Model:
    """Open a `model.json`. It is plain data: loading runs no code."""
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a csdt model, or is damaged: it is not JSON.") from error
    version = content.get("format_version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer csdt (format {version}). Upgrade csdt.")
    try:
        return Model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(
            f"{path} is not a csdt model, or is damaged: {place}: {first['msg']}."
        ) from error
