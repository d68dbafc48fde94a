"""Run expectations through Great Expectations, which takes seconds to import."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
import logging
from collections.abc import Sequence
from typing import Any

import pandas as pd
from great_expectations import ExpectationSuite, get_context
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.exceptions.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from csdt.data_contracts.contract import Expectation
from csdt_lib.errors import InputError

logging.getLogger("great_expectations").setLevel(
    logging.WARNING
)  # it announces its scratch folders


def are_met(table: pd.DataFrame, expectations: Sequence[Expectation]) -> list[bool]:
    context = get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("csdt").add_dataframe_asset("table")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": table})
    suite = ExpectationSuite("contract", [_parsed(*each) for each in enumerate(expectations)])
    # Any fuller format quotes cells. Results come back in any order.
    results = batch.validate(suite, result_format="BOOLEAN_ONLY").results
    met = {_position(result.expectation): bool(result.success) for result in results}
    return [met[position] for position in range(len(expectations))]


def _position(expectation: Any) -> int:
    return int(expectation.meta["position"])


def _parsed(position: int, stored: Expectation) -> Any:
    invalid = f"The contract's expectation {stored.type!r} is not valid"
    if isinstance(stored.kwargs.get("row_condition"), str):
        raise InputError(f"{invalid}: a row_condition given as text would be run as code.")
    try:
        return ExpectationConfiguration(
            stored.type, stored.kwargs, meta={"position": position}
        ).to_domain_obj()
    except (GreatExpectationsError, TypeError, ValueError) as error:
        raise InputError(f"{invalid}: {error}") from error
