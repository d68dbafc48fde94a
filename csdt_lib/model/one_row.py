"""One payment at a time, without the cost of a DataFrame."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from csdt_lib.costs.expression import evaluate_one, parse
from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.model.reasons import Explainer
from csdt_lib.model.scorer import Scorer

_PLAIN = {int, float, bool, type(None), np.float64, np.float32, np.int64, np.int32, np.bool_}
_PLAIN_OR_TEXT = _PLAIN | {str}


class RowScorer:
    def __init__(self, scorer: Scorer, explainer: Explainer) -> None:
        model, self._scorer, self._explainer = scorer.model, scorer, explainer
        self._is_simple = model.is_binary and bool(model.trees) and not model.tariff
        self._numbers = [*model.costs.columns, *(c.name for c in model.columns if c.kind != "text")]
        self._texts, self._priced = model.text_columns, model.costs.columns
        self._costs = [parse(cost) for cost in model.costs.stated]

    def score(self, row: Mapping[str, Any]) -> dict[str, Any] | None:
        """None for a row or a model that needs the general way, which also words the errors."""
        if not self._is_simple or not self._is_plain(row):
            return None
        model, bins = self._scorer.model, self._scorer.predictor.bins_of_one(row)
        cells: list[Any] = [evaluate_one(term, row) for term in self._costs]
        if not math.isfinite(sum(cells)):
            return None
        risk: Any = self._scorer.risk_of(bins).item()  # the arithmetic suits one number as well
        costs = RowCosts(*cells)
        return {
            "probability": risk,
            "decision": model.positive if self._scorer.flags(costs, risk) else model.negative,
            "expected_saving": costs.expected_saving(risk),
            "reason": self._explainer.reason_of_one(bins),
        }

    def _is_plain(self, row: Mapping[str, Any]) -> bool:
        return (
            {type(row.get(name, ...)) for name in self._numbers} <= _PLAIN
            and {type(row.get(name, ...)) for name in self._texts} <= _PLAIN_OR_TEXT
            and all(row[name] is not None and math.isfinite(row[name]) for name in self._priced)
        )
