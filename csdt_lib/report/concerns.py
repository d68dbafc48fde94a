"""What the first screen must say against a run."""

from collections.abc import Iterator

from csdt_lib.report.formats import counted, money
from csdt_lib.report.readability import is_only_the_floor
from csdt_lib.run_record import RunRecord

# With fewer cases, the standard error of the share caught can exceed five points.
FEW_CASES = 100


def of(record: RunRecord) -> Iterator[str]:
    """One sentence for each, the gravest first."""
    result = record.evaluation
    if failed := sum(not check.passed for check in record.checks):
        yield f"{counted(failed, 'data check')} failed, so this model must not go live."
    if result.money_saved < 0:
        yield f"The model costs {money(-result.money_saved)} more than having no model."
    elif result.money_saved == 0:
        yield "The model saves nothing."
    elif losing := sum(fold.money_saved < 0 for fold in result.folds):
        yield f"The model lost money in {losing} of {len(result.folds)} held-out tests."
    if is_only_the_floor(result.comparison):
        yield "The model is not clearly better than deciding from the costs alone."
    if not result.alerts:
        yield "The model raises no alerts."
    if result.savings is None:
        yield "Savings as a share is undefined, as having no model costs nothing or makes money."
    if result.positives < FEW_CASES:
        yield f"The data has only {counted(result.positives, 'case')}, so every figure is rough."
