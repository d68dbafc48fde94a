"""Several frozen models as one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from csdt_lib.model.definition import FORMAT_VERSION, Definition, Member, Says
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Column
from csdt_lib.tables.columns import Floats


def mean_of(
    models: Sequence[Definition], weights: Sequence[float] | None = None, says: Says = "probability"
) -> Model:
    """The weighted mean of what models of the same classes say, with the first one's costs."""
    first, same = models[0], np.eye(len(models[0].classes))
    members = [
        member(model, weight * same, says)
        for model, weight in zip(models, weights or [1.0] * len(models), strict=True)
    ]
    return ensemble_of(members, classes=first.classes, positive=first.positive, costs=first.costs)


def member(model: Definition, weights: Floats, says: Says = "probability") -> Member:
    plain = Definition.model_construct(
        **{name: getattr(model, name) for name in Model.model_fields}
    )
    return Member(model=plain, says=says, weights=weights.tolist())


def ensemble_of(members: Sequence[Member], **fields: Any) -> Model:
    """Each member reads the table in its own way; the ensemble's columns only list them all."""
    columns: dict[str, Column] = {}
    for column in (column for each in members for column in each.model.columns):
        levels = {*column.levels, *columns.get(column.name, column).levels}
        columns[column.name] = Column(name=column.name, kind=column.kind, levels=sorted(levels))
    return Model(
        format_version=FORMAT_VERSION,
        form="ensemble",
        columns=tuple(columns.values()),
        members=tuple(members),
        **fields,
    )
