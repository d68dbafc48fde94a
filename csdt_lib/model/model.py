"""The frozen model: it decides, explains, exports and saves, whichever estimator made it."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import ValidationError

from csdt_lib.costs.costs import saving_of
from csdt_lib.errors import InputError, require_columns
from csdt_lib.model.definition import FORMAT_VERSION, Definition
from csdt_lib.model.exports import graphviz
from csdt_lib.model.fetching.advice import advise
from csdt_lib.model.one_row import RowScorer
from csdt_lib.model.reasons import Explainer
from csdt_lib.model.scorer import Scorer
from csdt_lib.model.text import to_text
from csdt_lib.tables.columns import Flags, Floats, Integers, as_table, level_names, positions


class Model(Definition):
    def predict(self, table: Any, n_jobs: int | None = None) -> NDArray[Any]:
        """Each row's cheapest decision."""
        return self._labels.take(self.decide(table, n_jobs))

    def decide(self, table: Any, n_jobs: int | None = None) -> Integers:
        """Each row's cheapest decision, as a position in `classes`."""
        return self.scorer.decide(as_table(table), n_jobs)

    def predict_proba(self, table: Any, n_jobs: int | None = None) -> Floats:
        """Each row's probability of each of `classes`, at the true base rate."""
        return self.scorer.probabilities(as_table(table), n_jobs)

    def risk(self, table: Any, n_jobs: int | None = None) -> Floats:
        """Each row's probability of the positive class."""
        return self.scorer.risk(as_table(table), n_jobs)

    def score_rows(self, table: Any) -> pd.DataFrame:
        """`probability`, `decision`, `expected_saving` and `reason` for each row.

        The saving is that of predicting the positive class against the best other decision.
        With look-ups, `fetch` names those to make next; until it is empty, the rest is provisional.
        """
        table = as_table(table)
        if self.tariff:
            probabilities, reasons, fetch = advise(self.scorer, self._explainer, self.tariff, table)
        else:
            probabilities, reasons = self.predict_proba(table), self._explainer.reasons(table)
        risk = probabilities[:, self.positive_index]
        if self.is_binary:
            saving = self.costs.per_row(table).expected_saving(risk)
        else:
            expected = self.costs.expected(table, probabilities, self.classes)
            saving = saving_of(self.positive_index, expected)
        columns = {
            "probability": risk,
            "decision": self._labels.take(self.scorer.decisions(table, probabilities)),
            "expected_saving": saving,
            "reason": reasons,
            **({"fetch": fetch} if self.tariff else {}),
        }
        return pd.DataFrame(columns, index=table.index)

    def score_one(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """What `score_rows` gives, for one row given as a dict, in microseconds."""
        scored = (
            self._row_scorer.score(row)
            or self.score_rows(pd.DataFrame([dict(row)])).to_dict("records")[0]
        )
        return cast(dict[str, Any], scored)

    def rule_of(self, table: Any) -> Integers:
        """For a tree, each row's position in `rules()`; -1 if it is shared between several."""
        position = np.full(len(self.trees[0].nodes), -1)
        for index, rule in enumerate(self.rules()):
            position[rule.node] = index
        stops = self.scorer.by_blocks(as_table(table), lambda _, bins: self.scorer.stops(bins))
        return position.take(stops)

    def covers(self, table: Any) -> Iterator[Flags]:
        """For each of `rules()`, in order, the rows that meet its conditions."""
        bins = self.scorer.bins(as_table(table))
        for tree, rules in enumerate(self.rules_by_tree()):
            stops = self.scorer.stops(bins, tree)
            yield from (stops == rule.node for rule in rules)

    def unseen_levels(self, table: Any) -> dict[str, int]:
        """For each text column that has any, the number of rows with a level new to the model."""
        table, counts = as_table(table), {}
        names = [name for name in self.text_columns if name in table or name not in self.lookups]
        require_columns(names, table.columns, "the model")
        for name in names:
            codes, levels = level_names(table[name])
            unseen = positions(levels, self.column_named[name].levels, absent=-2) == -2
            counts[name] = int(unseen[codes].sum())
        return {name: count for name, count in counts.items() if count}

    def to_text(self) -> str:
        """The whole model in words; applied by hand, it decides as `predict` does."""
        return to_text(self)

    def to_sql(self, dialect: str = "duckdb", table: str = "t", keep: tuple[str, ...] = ()) -> str:
        """One SELECT over `table`: the `keep` columns, `probability` and `decision`."""
        from csdt_lib.model.sql.query import to_sql  # scoring does without sqlglot

        return to_sql(self, dialect, table, keep)

    def to_graphviz(self) -> str:
        """A readable model in the DOT language."""
        return graphviz(self)

    def to_json(self) -> str:
        indent = 1 if self.is_readable else None
        return self.model_dump_json(indent=indent, exclude_defaults=True) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_json().encode())

    def __getstate__(self) -> dict[Any, Any]:
        """Without what is cached, which holds closures."""
        fields = {name: getattr(self, name) for name in Model.model_fields}
        return super().__getstate__() | {"__dict__": fields}

    def _repr_html_(self) -> str:
        from csdt_lib.report.notebook import model_html

        return model_html(self)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.scorer)

    @cached_property
    def _row_scorer(self) -> RowScorer:
        return RowScorer(self.scorer, self._explainer)

    @cached_property
    def _labels(self) -> NDArray[Any]:
        return np.array(self.classes, object if isinstance(self.positive, str) else None)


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
