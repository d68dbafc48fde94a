"""Refit the whole recipe on a split, and gather its answers for the rows held out."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from csdt_lib import recipe
from csdt_lib.costs.costs import Label
from csdt_lib.estimators.boosted import BoostedTreesClassifier
from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
from csdt_lib.evaluation.answers import MODEL, SIZE, STRATEGY, Answers, Examiner
from csdt_lib.evaluation.comparison import decisions_in
from csdt_lib.evaluation.plan import Plan
from csdt_lib.evaluation.results.rivals import BLACK_BOX_TREES
from csdt_lib.evaluation.splits import splits_of
from csdt_lib.evaluation.truth import Truth
from csdt_lib.imbalance.rows import Rows
from csdt_lib.lookups.billing import billed, under_each_strategy
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Node, Tree
from csdt_lib.settings import TrainSettings
from csdt_lib.tables.columns import Integers
from csdt_lib.tables.mapped import take_rows


@dataclass(frozen=True)
class Study:
    """Labelled rows, and how a recipe is to be tested on them."""

    rows: Rows
    positive: Label
    settings: TrainSettings
    plan: Plan
    current: Integers | None  # the team's own decisions

    @classmethod
    def of(
        cls, features: pd.DataFrame, labels: pd.Series, settings: TrainSettings, positive: Label
    ) -> "Study":
        plan, rows = splits_of(features, labels, settings, positive), Rows(features, labels)
        current = None
        if settings.current:
            current = decisions_in(features[settings.current], rows.classes, positive)
        return cls(rows, positive, settings, plan, current)

    @cached_property
    def truth(self) -> Truth:
        rows, costs = self.rows, self.settings.costs.build()
        return Truth.of(rows.features, rows.labels, costs, rows.classes, self.positive)

    @property
    def examiner(self) -> Examiner:
        settings = self.settings
        return Examiner(self.rows.classes, settings, settings.budget, settings.n_jobs)

    def positive_among(self, rows: Rows) -> Label:
        """Of many classes, the rarest may have no row in some round. Any other then stands in."""
        return self.positive if self.positive in rows.classes else rows.classes[0]

    def without_unread_columns(self) -> "Study":
        """Each round copies its rows, and an ignored column of ids may be the largest of all."""
        settings = self.settings
        read = {*settings.columns, *settings.costs.build().columns, *settings.lookups}
        features = self.rows.features.drop(columns=list(set(settings.ignore) - read))
        ignore = tuple(name for name in settings.ignore if name in read)
        return replace(
            self,
            rows=replace(self.rows, features=features),
            settings=settings.model_copy(update={"ignore": ignore}),
        )

    def run(self, rounds: Iterable[int]) -> Answers:
        return Answers.joined(map(self._run_round, rounds))

    def fit(self, rows: Rows) -> tuple[dict[str, Model], float]:
        """The recipe's model and its rivals, named as in `Comparison`, and the model's seconds."""
        start = time.perf_counter()
        positive, settings = self.positive_among(rows), self.settings
        balanced = recipe.balance(rows.features, rows.labels, settings, positive, rows.weights)
        reduction = recipe.reduce_columns(balanced, settings, positive)
        model, alternatives = recipe.train_with_alternatives(
            balanced, reduction, settings, positive
        )
        models, seconds = {MODEL: model}, time.perf_counter() - start
        if alternatives:
            models |= {f"{SIZE}{limit}": each for limit, each in alternatives.by_size.items()}
            models["black_box"] = alternatives.black_box
        if settings.max_tables and model.level_tables():
            no_tables = settings.model_copy(update={"max_tables": 0})
            models["no_tables"] = recipe.train(balanced, reduction, no_tables, positive)
        if reduction.dropped:
            models["all_columns"] = recipe.train(balanced, reduction.undone(), settings, positive)
        if balanced.is_resampled:
            models["no_resampling"] = recipe.train(balanced.undone(), reduction, settings, positive)
        models |= self._outsiders(rows, models)
        models = {name: billed(each, settings) for name, each in models.items()}
        strategies = under_each_strategy(models[MODEL])
        return models | {STRATEGY + name: each for name, each in strategies.items()}, seconds

    def _run_round(self, number: int) -> Answers:
        training, held_out, times = self.plan.split(number)
        models, seconds = self.fit(self.rows.take(training, times))
        sheet = self.examiner.sheet(models, take_rows(self.rows.features, held_out))
        sheet = sheet.assign(round=np.int16(number), row=held_out)
        sizes = {name: each.n_splits_ for name, each in models.items() if name.startswith(SIZE)}
        facts = {"round": number, "trained": len(training), "seconds": seconds}
        return Answers(sheet, pd.DataFrame([facts | sizes]))

    def _outsiders(self, rows: Rows, models: dict[str, Model]) -> dict[str, Model]:
        """What a team might use in place of this recipe."""
        model, settings = models[MODEL], self.settings
        shared: dict[str, Any] = {"ignore": settings.ignore, "positive": model.positive}
        shared |= {"n_jobs": settings.n_jobs, "random_state": settings.seed}
        learners = {"cost_blind": CostSensitiveTreeClassifier(**shared)}
        if settings.lookups and settings.model != "tree":
            learners["price_blind"] = CostSensitiveTreeClassifier(model.costs, **shared)
        # Leave-one-out would spend nearly all its time on the black box.
        if model.is_readable and "black_box" not in models and settings.method != "leave-one-out":
            learners["black_box"] = BoostedTreesClassifier(
                model.costs, n_estimators=BLACK_BOX_TREES, **shared
            )
        fitted = {
            name: learner.fit(rows.features, rows.labels, rows.weights).model_
            for name, learner in learners.items()
        }
        return fitted | {"no_splits": _without_splits(model, rows)}


def _without_splits(model: Model, rows: Rows) -> Model:
    """Every row gets the base rates, and its own costs decide."""
    rates = [np.average(rows.actual(label), weights=rows.weights) for label in model.classes]
    return Model(
        format_version=model.format_version,
        form="tree",
        classes=model.classes,
        positive=model.positive,
        costs=model.costs,
        columns=(),
        trees=(Tree(nodes=(Node(value=tuple(rates)),)),),
    )
