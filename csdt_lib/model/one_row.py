"""One payment at a time, without the cost of a DataFrame."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from csdt_lib.costs.costs import Label, saving_of
from csdt_lib.costs.expression import evaluate_one, parse
from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.engine.binning import Bins
from csdt_lib.model.reasons import Explainer
from csdt_lib.model.scorer import Scorer

_PLAIN = {int, float, bool, type(None), np.float64, np.float32, np.int64, np.int32, np.bool_}
_PLAIN_OR_TEXT = _PLAIN | {str}


class RowScorer:
    def __init__(self, scorer: Scorer, explainer: Explainer) -> None:
        model, self._scorer, self._explainer = scorer.model, scorer, explainer
        self._is_simple = bool(model.trees) and not model.tariff
        self._numbers = [*model.costs.columns, *(c.name for c in model.columns if c.kind != "text")]
        self._texts, self._priced = model.text_columns, model.costs.columns
        terms = [parse(cost) for cost in model.costs.stated]
        self._fixed = [term if isinstance(term, float) else 0.0 for term in terms]
        self._varying = {k: term for k, term in enumerate(terms) if not isinstance(term, float)}

    def score(self, row: Mapping[str, Any]) -> dict[str, Any] | None:
        """None for a row or a model that needs the general way, which also words the errors."""
        if not self._is_simple or not self._is_plain(row):
            return None
        bins, cells = self._scorer.predictor.bins_of_one(row), self._fixed.copy()
        for position, term in self._varying.items():
            cells[position] = evaluate_one(term, row)
        if not math.isfinite(sum(cells)):
            return None
        decide = self._of_two if self._scorer.model.is_binary else self._of_many
        risk, decision, saving = decide(bins, cells)
        return {
            "probability": risk,
            "decision": decision,
            "expected_saving": saving,
            "reason": self._explainer.reason_of_one(bins),
        }

    def _of_two(self, bins: Bins, cells: list[Any]) -> tuple[float, Label, Any]:
        model, costs = self._scorer.model, RowCosts(*cells)
        risk: Any = self._scorer.risk_of(bins).item()  # the arithmetic suits one number as well
        decision = model.positive if self._scorer.flags(costs, risk) else model.negative
        return risk, decision, costs.expected_saving(risk)

    def _of_many(self, bins: Bins, cells: list[Any]) -> tuple[float, Label, Any]:
        """A model's cells are in the order of its classes: by actual, then by predicted."""
        model, chances = self._scorer.model, self._scorer.probabilities_of(bins)[0]
        expected = (chances[:, None] * np.reshape(cells, (len(chances), -1))).sum(axis=0)
        saving = saving_of(model.positive_index, expected[None]).item()
        return chances[model.positive_index].item(), model.classes[expected.argmin()], saving

    def _is_plain(self, row: Mapping[str, Any]) -> bool:
        return (
            {type(row.get(name, ...)) for name in self._numbers} <= _PLAIN
            and {type(row.get(name, ...)) for name in self._texts} <= _PLAIN_OR_TEXT
            and all(row[name] is not None and math.isfinite(row[name]) for name in self._priced)
        )
