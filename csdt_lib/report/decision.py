"""The decision section: from which risk an alert pays, under the run's own costs."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from csdt_lib.costs.costs import Costs
from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.errors import InputError
from csdt_lib.model.model import Model
from csdt_lib.report.formats import money, percent
from csdt_lib.tables.columns import Flags, Floats

# Made up, as the report holds no rows.
EXAMPLE_AMOUNTS = (10, 100, 1_000, 10_000)
SEARCHED_AMOUNTS = np.geomspace(1e-6, 1e15, 400)


def flat_costs(costs: Costs) -> RowCosts | None:
    """The one row of costs that all rows share, unless the costs name a column."""
    return None if costs.columns else costs.per_row(pd.DataFrame(index=[0]))


def by_amount(costs: Costs) -> dict[int, str]:
    """When an alert pays at some round amounts, if the costs name exactly one column."""
    examples: dict[int, str] = {}
    if len(costs.columns) == 1:
        for amount in EXAMPLE_AMOUNTS:
            with suppress(InputError):  # A formula need not be defined at an amount we made up.
                row = pd.DataFrame({costs.columns[0]: [amount]})
                examples[amount] = when_an_alert_pays(costs.per_row(row))
    return examples


def alerts_at(model: Model, risks: Sequence[float]) -> list[str] | None:
    """For each risk, the decision under flat costs, or the amounts above 0 that are flagged.

    None if the costs name several columns, or cannot be worked at every amount.
    """
    if (flagged := flags_by_risk(model, risks)) is not None:
        return ["flag" if each else "pass" for each in flagged]
    if model.is_binary and len(model.costs.columns) == 1:
        with suppress(InputError):
            return [_amounts_flagged(model.costs, risk) for risk in risks]
    return None


def flags_by_risk(model: Model, risks: Sequence[float] | Floats) -> Flags | None:
    """Which of these risks are flagged, if the risk alone decides."""
    if model.threshold is not None:
        return np.array(risks) >= model.threshold
    row = flat_costs(model.costs) if model.is_binary else None
    return row.expected_saving(np.array(risks)) > 0 if row else None


def _amounts_flagged(costs: Costs, risk: float) -> str:
    def saving(amounts: Floats | list[float]) -> Floats:
        rows = costs.per_row(pd.DataFrame({costs.columns[0]: amounts}))
        return rows.expected_saving(np.full(len(amounts), risk))

    flagged = saving(SEARCHED_AMOUNTS) > 0
    turns = np.flatnonzero(np.diff(flagged))
    if len(turns) == 0:
        return "any" if flagged[0] else "never"
    if len(turns) > 1:
        return "in several ranges"
    turn = brentq(lambda amount: saving([amount])[0], *SEARCHED_AMOUNTS[turns[0] :][:2])
    return f"{'below' if flagged[0] else 'above'} {money(turn)}"


def when_an_alert_pays(row: RowCosts) -> str:
    gain, loss = float(row.catch_gain[0]), float(row.alarm_loss[0])
    if gain <= 0 <= loss:
        return "never"
    if loss < 0 < gain:
        return "always"
    side = "above" if gain + loss > 0 else "below"
    return f"when the risk is {side} {percent(loss / (gain + loss))}"
