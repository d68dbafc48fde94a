"""Models that fit on one page, taught by a booster."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.drafts import Draft, choose, grade
from csdt_lib.estimators.lesson import Lesson
from csdt_lib.estimators.options import whole_number
from csdt_lib.estimators.readability import MAX_TABLES
from csdt_lib.estimators.scorecard_fitting import scorecard_drafts
from csdt_lib.estimators.training import Training
from csdt_lib.estimators.tree_fitting import taught_tree_drafts
from csdt_lib.model.model import Model

MAX_SPLITS = 256


class Alternatives(NamedTuple):
    """What else the same fit could have given."""

    by_size: dict[int, Model]  # the choice under a limit of 1, 2, 4, ... splits
    black_box: Model


@with_parameters
class ReadableClassifier(Classifier):
    """A tree or a scorecard of at most `max_splits` tests, whichever saves more.

    Where the money is the same it takes the smaller model. With `keep_alternatives=True`,
    `alternatives_` holds smaller models and the teacher, to show what readability costs.
    See `Classifier` for the other parameters.
    """

    max_splits: int = 32
    max_tables: int = MAX_TABLES
    keep_alternatives: bool = False
    monotone: Mapping[str, int] | None = None

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        max_splits = whole_number(self.max_splits, "max_splits", 1, MAX_SPLITS)
        max_tables = whole_number(self.max_tables, "max_tables", 0, MAX_TABLES)
        self._check_classes(training)
        lesson = Lesson.prepare(training, max_splits, max_tables, generator, workers)
        graded = grade(self._drafts(lesson, max_splits, generator, workers), lesson)
        if self.keep_alternatives:
            limits = [*(2**power for power in range((max_splits - 1).bit_length())), max_splits]
            by_size = {limit: choose(graded, limit).frozen() for limit in limits}
            self.alternatives_ = Alternatives(by_size, lesson.teacher.frozen())
            return by_size[max_splits]
        return choose(graded, max_splits).frozen()

    def _check_classes(self, training: Training) -> None:
        """A tree takes any number."""

    def _drafts(
        self, lesson: Lesson, max_splits: int, generator: np.random.Generator, workers: Workers
    ) -> Sequence[Draft]:
        trees = taught_tree_drafts(lesson, max_splits + 1, workers)
        if not lesson.training.is_binary:
            return trees
        return [*trees, *scorecard_drafts(lesson, max_splits, generator)]


class ScorecardClassifier(ReadableClassifier):
    """A points table for two classes: lines of one to three conditions, each with whole points.

    The total gives the probability. It takes the parameters of `ReadableClassifier`.
    """

    def _check_classes(self, training: Training) -> None:
        if not training.is_binary:
            raise InputError(
                f"Only binary classification is supported by a scorecard, and the labels have "
                f"{len(training.labels)} classes. ReadableClassifier takes any number."
            )

    def _drafts(
        self, lesson: Lesson, max_splits: int, generator: np.random.Generator, workers: Workers
    ) -> Sequence[Draft]:
        return scorecard_drafts(lesson, max_splits, generator)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
