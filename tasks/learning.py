"""The stages that learn: balance the classes, reduce the columns, train and evaluate."""

from pathlib import Path

from csdt.tasks.data import Examples
from csdt.tasks.stage import cached_stage
from csdt_lib import recipe
from csdt_lib.evaluation import estimate
from csdt_lib.evaluation.results import Evaluation
from csdt_lib.imbalance.balanced import Balanced
from csdt_lib.model.model import load_model
from csdt_lib.rough_sets.summary import Reduction
from csdt_lib.settings import OPTION_DEFAULTS, RecipeSettings, TrainSettings
from csdt_lib.store.layout import MODEL

REDUCTION = "reduction.json"
EVALUATION = "evaluation.json"
MODEL_SETTINGS = ("model", "rising", "falling", *OPTION_DEFAULTS)


@cached_stage("Handle imbalance", unused={"costs", "reduce", "n_jobs", *MODEL_SETTINGS})
def balance(folder: Path, examples: Examples, settings: RecipeSettings) -> None:
    rows = examples.load()
    recipe.balance(rows.features, rows.labels, settings, rows.positive).save(folder)


@cached_stage("Reduce the columns", unused={"n_jobs"})
def reduce(folder: Path, examples: Examples, balanced: Path, settings: RecipeSettings) -> None:
    rows = examples.load()
    reduction = recipe.reduce_columns(
        Balanced.load(balanced, rows.features, rows.labels), settings, rows.positive
    )
    (folder / REDUCTION).write_bytes(reduction.model_dump_json().encode())


@cached_stage("Train", unused={"n_jobs"})
def train(
    folder: Path, examples: Examples, balanced: Path, reduced: Path, settings: RecipeSettings
) -> None:
    rows = examples.load()
    balanced_rows = Balanced.load(balanced, rows.features, rows.labels)
    model = recipe.train(balanced_rows, load_reduction(reduced), settings, rows.positive)
    model.save(folder / MODEL)


@cached_stage("Evaluate", unused={"data", "out", "contract", "allow", "n_jobs"})
def evaluate(folder: Path, examples: Examples, trained: Path, settings: TrainSettings) -> None:
    rows, model = examples.load(), load_model(trained / MODEL)
    evaluation = estimate.evaluate(rows.features, rows.labels, settings, rows.positive, model)
    (folder / EVALUATION).write_bytes(evaluation.model_dump_json().encode())


def load_reduction(folder: Path) -> Reduction:
    return Reduction.model_validate_json((folder / REDUCTION).read_bytes())


def load_evaluation(folder: Path) -> Evaluation:
    return Evaluation.model_validate_json((folder / EVALUATION).read_bytes())
