"""The stages that learn: balance the classes, reduce the columns, and train."""

from pathlib import Path

from csdt.tasks.data import Examples
from csdt.tasks.stage import cached_stage
from csdt_lib import recipe
from csdt_lib.imbalance.balanced import Balanced
from csdt_lib.rough_sets.summary import Reduction
from csdt_lib.settings import RecipeSettings
from csdt_lib.settings.learner import OPTION_DEFAULTS
from csdt_lib.store.layout import MODEL

REDUCTION = "reduction.json"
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


def load_reduction(folder: Path) -> Reduction:
    return Reduction.model_validate_json((folder / REDUCTION).read_bytes())
