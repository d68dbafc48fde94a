"""Check a table against a contract's terms, with Great Expectations."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd
from great_expectations import ExpectationSuite, get_context
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.exceptions.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from csdt.data_contracts.contract import Kind, Terms, contract_kind
from csdt_lib.errors import InputError
from csdt_lib.run_record import Check

KIND_WORDS = {"number": "numbers", "text": "text", "time": "times"}
FAILURES_SHOWN = 10


class ContractError(InputError):
    """The table broke its contract."""


def check(table: pd.DataFrame, terms: Terms, waived: Collection[str] = ()) -> list[Check]:
    """One result for each term, but for those on the `waived` columns. No result quotes a cell."""
    kinds = [
        _check_kind(table, name, kind) for name, kind in terms.columns.items() if name not in waived
    ]
    skipped = {*waived, *(result.column for result in kinds if not result.passed)}
    expectations = [_parse(stored) for stored in terms.expectations]
    return kinds + _check_values(table, [e for e in expectations if _column(e) not in skipped])


def require_passed(checks: Iterable[Check]) -> None:
    failed = [result for result in checks if not result.passed]
    # A table with no rows fails in every column too, which would bury the cause.
    failed = [result for result in failed if result.column is None] or failed
    if not failed:
        return
    lines = [f"  {_subject(result)} {result.description}" for result in failed[:FAILURES_SHOWN]]
    if len(failed) > FAILURES_SHOWN:
        lines.append(f"  and {len(failed) - FAILURES_SHOWN} more")
    if failed[0].column is not None:
        lines.append("Mend the data or the contract, or ignore a column that you can do without.")
    raise ContractError("\n".join(["The data fails its contract, which expects that", *lines]))


def _subject(result: Check) -> str:
    return "the table" if result.column is None else f"column {result.column!r}"


def _check_kind(table: pd.DataFrame, name: str, kind: Kind) -> Check:
    if name not in table.columns:
        return Check(column=name, description="is present", passed=False)
    # An empty column has no kind to speak of; the suite reports it as empty.
    passed = contract_kind(table[name]) == kind or not table[name].count()
    return Check(column=name, description=f"holds {KIND_WORDS[kind]}", passed=passed)


def _check_values(table: pd.DataFrame, expectations: list[Expectation]) -> list[Check]:
    context = get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("csdt").add_dataframe_asset("table")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": table})
    suite = ExpectationSuite("contract", expectations)
    # Any fuller format quotes cells.
    results = batch.validate(suite, result_format="BOOLEAN_ONLY").results
    checks = [_as_check(result.expectation, bool(result.success)) for result in results]
    # Results come back in any order.
    return sorted(checks, key=lambda result: (result.column or "", result.description))


def _as_check(expectation: Expectation, passed: bool) -> Check:
    description = expectation.description or f"meets {expectation.expectation_type}"
    return Check(column=_column(expectation), description=description, passed=passed)


def _column(expectation: Expectation) -> str | None:
    return getattr(expectation, "column", None)


def _parse(stored: dict[str, Any]) -> Expectation:
    try:
        return ExpectationConfiguration(**stored).to_domain_obj()
    except (GreatExpectationsError, TypeError, ValueError) as error:
        raise InputError(
            f"The contract's expectation {stored.get('type')!r} is not valid: {error}"
        ) from error
