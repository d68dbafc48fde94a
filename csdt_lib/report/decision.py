"""The decision section: from which risk an alert pays, under the run's own costs."""

from contextlib import suppress

import pandas as pd

from csdt_lib.costs.costs import Costs
from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.errors import InputError
from csdt_lib.report.formats import percent

# Made up, as the report holds no rows.
EXAMPLE_AMOUNTS = (10, 100, 1_000, 10_000)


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


def when_an_alert_pays(row: RowCosts) -> str:
    gain, loss = float(row.catch_gain[0]), float(row.alarm_loss[0])
    if gain <= 0 <= loss:
        return "never"
    if loss < 0 < gain:
        return "always"
    side = "above" if gain + loss > 0 else "below"
    return f"when the risk is {side} {percent(loss / (gain + loss))}"
