"""`profile.json`: all that scoring needs of a run, beside the model and its contract."""

from datetime import timedelta
from typing import Literal, Self

import pandas as pd
from pydantic import BaseModel

from csdt_lib.model.model import Model
from csdt_lib.scoring.drift import Baseline
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.operation import today
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.sources.plan import Plan
from csdt_lib.tables.names import column_of, name_in
from csdt_lib.tables.spellings import Spelling
from csdt_lib.tables.times import local_times


class Profile(BaseModel):
    format_version: Literal[1] = 1
    plan: Plan
    spellings: dict[str, Spelling]
    """Of the raw columns that the plan and the budget read, which the contract may not name."""
    group: str | None
    budget: int | None
    baseline: Baseline

    @classmethod
    def of(
        cls,
        model: Model,
        settings: TrainSettings,
        rows: pd.DataFrame,
        spellings: dict[str, Spelling],
    ) -> Self:
        plan, times, read = Plan.of(settings), None, set()
        if plan.time:  # history features, late labels and budgets all need one
            times = local_times(column_of(rows, plan.time, "--time"), plan.timezone)
            read = {name_in(spellings, name) for name in [*plan.columns, settings.group] if name}
        return cls(
            plan=plan,
            spellings={name: each for name, each in spellings.items() if name in read},
            group=settings.group,
            budget=settings.budget,
            baseline=Baseline.of(model, rows, times),
        )


def settled(settings: ScoreSettings, profile: Profile | None) -> tuple[ScoreSettings, Plan | None]:
    """The settings with their gaps filled from training; and the plan, if features need it."""
    trained: dict[str, object] = {}
    if profile:
        plan = profile.plan
        trained = {"budget": profile.budget, "group": profile.group, "time": plan.time}
        trained |= {"timezone": plan.timezone, "history": plan.data, "labels": plan.labels}
    given = {name: value for name, value in settings if value is not None}
    settings = settings.model_copy(update={"timezone": "UTC"} | trained | given)
    settings = settings.on(settings.day or today(str(settings.timezone)) - timedelta(days=1))
    if profile is None or not set(profile.plan.features.names) & profile.baseline.columns.keys():
        return settings, None
    moved = {"data": settings.history, "labels": settings.labels}
    return settings, profile.plan.model_copy(update=moved)
