"""Which columns a scoring run reads, and as what."""

from collections.abc import Iterable, Mapping

from csdt_lib.model.model import Model
from csdt_lib.model.tariff import Tariff
from csdt_lib.sources.plan import Plan
from csdt_lib.tables.levels import FEW_LEVELS
from csdt_lib.tables.spellings import Spelling


def deciding_columns(model: Model) -> list[str]:
    """Those that decide a score, but for look-ups, which any row may lack."""
    return [name for name in model.columns_needed if name not in model.lookups]


def raw_columns(model: Model, plan: Plan | None) -> list[str]:
    """Those that a file must have: in place of history features, what they are made from."""
    if plan is None:
        return deciding_columns(model)
    features = plan.features
    given = [name for name in deciding_columns(model) if name not in features.names]
    return list(dict.fromkeys([*given, *features.columns]))


def spellings_for(
    model: Model, trained: Mapping[str, Spelling], checked: Iterable[str]
) -> dict[str, Spelling]:
    """As in training, or else as the model implies. Other columns, such as ids, stay as written."""
    numbers = [*model.columns_needed, *map(Tariff.flag_of, model.lookups)]
    implied = {name: Spelling(kind="number") for name in numbers}
    for name in model.text_columns:
        levels = model.column_named[name].levels
        implied[name] = Spelling(kind="text", levels=levels if len(levels) <= FEW_LEVELS else ())
    read = {*implied, *model.lookups, *checked}
    return implied | {name: each for name, each in trained.items() if name in read}
