"""The rows on which a saved model can fairly be judged: new to it, and labelled."""

import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.evaluation.copies import repeats_by_chance
from csdt_lib.model.model import Model
from csdt_lib.promotion.origin import Origin, row_hashes
from csdt_lib.promotion.sides import positions_in
from csdt_lib.settings.operation import today
from csdt_lib.sources.plan import Plan
from csdt_lib.tables.labels import meaning
from csdt_lib.tables.names import column_of, match_columns
from csdt_lib.tables.spellings import MISSING
from csdt_lib.tables.times import local_times

STRAY_MATCHES = 0.01  # of the rows; more are no accident of a short hash


def unseen_only(table: pd.DataFrame, origin: Origin, plan: Plan) -> tuple[pd.DataFrame, list[str]]:
    """The rows, and a sentence on any that were left out."""
    kept, note = _by_time(table, origin, plan) if origin.until else _by_content(table, origin)
    if kept.empty:
        raise InputError(f"No row is new to this model. {note}")
    return kept, [note] if note else []


def labelled_only(
    table: pd.DataFrame, labels: pd.Series, model: Model
) -> tuple[pd.DataFrame, pd.Series]:
    """With the labels spelt as the model's classes. A quiet day may have only one of them."""
    actual = positions_in(model, labels)
    for label in labels[actual < 0].dropna().unique():
        if meaning(label) not in MISSING:
            raise InputError(
                f"{labels.name!r} holds {str(label)[:40]!r}, which is none of the model's classes."
            )
    if (actual < 0).all():
        raise InputError(f"No row has a label in {labels.name!r}.")
    return table[actual >= 0], pd.Series(model.classes).take(actual[actual >= 0])


def _by_time(table: pd.DataFrame, origin: Origin, plan: Plan) -> tuple[pd.DataFrame, str]:
    times = local_times(column_of(table, str(plan.time), "--time"), plan.timezone)
    settled_before = plan.window(today(plan.timezone), None).end
    kept = table[(times > origin.until) & (times < settled_before)]
    return kept, (len(kept) < len(table)) * (
        f"{len(table) - len(kept):,} rows are left out: the model learnt from rows up to "
        f"{origin.until}, and labels from {settled_before} on may not have arrived."
    )


def _by_content(table: pd.DataFrame, origin: Origin) -> tuple[pd.DataFrame, str]:
    seen = match_columns(table, origin.columns).filter(items=origin.columns)
    if seen.shape[1] < len(origin.columns) or repeats_by_chance(seen, origin.rows):
        return table, "These columns cannot show whether the model learnt from a row, so all count."
    is_new = origin.fingerprints.surely_new(seen)
    is_old = ~is_new & (row_hashes(seen) <= origin.fingerprints.highest)
    # Of a large table only some fingerprints are kept, so old rows imply others that do not show.
    kept = table[is_new if is_old.sum() > STRAY_MATCHES * is_new.sum() else ~is_old]
    return kept, (len(kept) < len(table)) * (
        f"{len(table) - len(kept):,} rows are left out, as the model may have learnt from them."
    )
