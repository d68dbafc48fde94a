"""Check a table against a contract's terms: whole for training, batch by batch for scoring."""

from collections.abc import Collection, Iterable

import pandas as pd

from csdt.data_contracts.contract import (
    Contract,
    Expectation,
    Terms,
    blanks_as_missing,
    contract_kind,
)
from csdt.data_contracts.tallies import FIRST_ROWS, VARIED, Tally, has_inferred_form
from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.run_record import Check
from csdt_lib.tables.spellings import Kind

KIND_WORDS = {"number": "numbers", "text": "text", "time": "times"}
FAILURES_SHOWN = 10


class ContractError(InputError):
    """The table broke its contract."""


def check(table: pd.DataFrame, terms: Terms, waived: Collection[str] = ()) -> list[Check]:
    """One result for each term, none of which quotes a cell.

    The `waived` columns need only meet the expectations that a user added.
    """
    kinds = [
        _check_kind(table, name, spelling.kind)
        for name, spelling in terms.columns.items()
        if name not in waived
    ]
    skipped = {*waived, *(result.column for result in kinds if not result.passed)}
    expectations = [
        each
        for each in terms.expectations
        if each.column not in skipped or not has_inferred_form(each)
    ]
    return kinds + _check_values(table, expectations)


class Watch:
    """Checks the `needed` columns of rows that come in batches, and any that the user's terms name.

    Only an expectation that a user added loads Great Expectations, and keeps its columns whole.
    Terms on the target or on the table as a whole are for training.
    """

    def __init__(self, contract: Contract, needed: Collection[str]) -> None:
        self._kinds = {name: each.kind for name, each in contract.columns.items() if name in needed}
        on_columns = [
            each
            for each in contract.expectations
            if each.columns and contract.target not in each.columns
        ]
        self._added = [each for each in on_columns if not has_inferred_form(each)]
        self._tallies = [
            Tally(each)
            for each in on_columns
            if has_inferred_form(each) and each.column in self._kinds
        ]
        self._kept: list[pd.DataFrame] = []
        self._kind_checks: dict[str, Check] = {}
        self._rows = 0

    @property
    def columns(self) -> set[str]:
        """The columns that each batch should bring."""
        return {*self._kinds, *self._added_columns}

    def see(self, batch: pd.DataFrame) -> None:
        self._rows += len(batch)
        for name, kind in self._kinds.items():
            if name not in self._kind_checks or self._kind_checks[name].passed:
                self._kind_checks[name] = _check_kind(batch, name, kind)
        for tally in self._tallies:
            if self._kind_checks[name := str(tally.expectation.column)].passed:
                tally.add(batch[name])
        if self._added:
            self._kept.append(batch.filter(self._added_columns))

    def checks(self) -> list[Check]:
        return [
            has_rows(self._rows),
            *self._kind_checks.values(),
            *(_as_check(tally.expectation, tally.passed) for tally in self._tallies),
            *(_check_values(pd.concat(self._kept), self._added) if self._kept else ()),
        ]

    def require_passed(self) -> None:
        require_passed(self.checks())

    @property
    def _added_columns(self) -> list[str]:
        return sorted({name for each in self._added for name in each.columns})


def first_breach(
    contract: Contract, needed: Collection[str], tables: Iterable[pd.DataFrame]
) -> str | None:
    """In words, the terms that are broken by the first table to break any."""
    for table in tables:
        watch = Watch(contract, needed)
        watch.see(table)
        if failed := [result for result in watch.checks() if not result.passed]:
            return "; ".join(f"{_subject(f)} {f.description}" for f in failed[:FAILURES_SHOWN])
    return None


def has_rows(rows: int) -> Check:
    return Check(column=None, description="has rows", passed=rows > 0)


def require_passed(checks: Iterable[Check]) -> None:
    failed = [result for result in checks if not result.passed]
    # A table with no rows fails in every column too, which would bury the cause.
    failed = [has_rows(0)] if has_rows(0) in failed else failed
    if not failed:
        return
    lines = [f"  {_subject(result)} {result.description}" for result in failed[:FAILURES_SHOWN]]
    if len(failed) > FAILURES_SHOWN:
        lines.append(f"  and {len(failed) - FAILURES_SHOWN} more")
    if failed[0].column is not None:
        lines.append("Mend the data or the contract, or train without a column that is not needed.")
    raise ContractError("\n".join(["The data fails its contract, which expects that", *lines]))


def _subject(result: Check) -> str:
    return "the table" if result.column is None else f"column {result.column!r}"


def _check_kind(table: pd.DataFrame, name: str, kind: Kind) -> Check:
    if name not in table.columns:
        description = f"is present.{nearest_hint(name, table.columns)}".removesuffix(".")
        return Check(column=name, description=description, passed=False)
    # An empty column has no kind to speak of; the suite reports it as empty.
    passed = contract_kind(table[name]) == kind or not table[name].count()
    return Check(column=name, description=f"holds {KIND_WORDS[kind]}", passed=passed)


def _check_values(table: pd.DataFrame, expectations: list[Expectation]) -> list[Check]:
    from csdt.data_contracts.suite import are_met

    in_doubt = {n: each for n, each in enumerate(expectations) if not _varies_early(table, each)}
    read = {name for each in in_doubt.values() for name in each.columns if name in table.columns}
    seen = blanks_as_missing(table, read)
    # To the expectations that a user may add, a category is not text.
    added = (each for each in expectations if not has_inferred_form(each))
    for name in read.intersection(name for each in added for name in each.columns):
        if isinstance(kind := seen[name].dtype, pd.CategoricalDtype):
            seen[name] = seen[name].astype(kind.categories.dtype)
    met = dict(zip(in_doubt, are_met(seen, list(in_doubt.values())), strict=True))
    return [_as_check(each, met.get(n, True)) for n, each in enumerate(expectations)]


def _varies_early(table: pd.DataFrame, expectation: Expectation) -> bool:
    if expectation.type != VARIED or not has_inferred_form(expectation):
        return False
    first = table.head(FIRST_ROWS).filter([expectation.column]).select_dtypes("number")
    return bool((first.nunique() >= expectation.kwargs["min_value"]).any())


def _as_check(expectation: Expectation, passed: bool) -> Check:
    description = expectation.description or f"meets {expectation.type}"
    return Check(column=expectation.column, description=description, passed=passed)
