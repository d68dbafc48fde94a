"""The stages that learn: balance the classes, reduce the columns, and train."""

from pathlib import Path

from csdt.tasks.examples import Examples
from csdt.tasks.stage import cached_stage
from csdt_lib import recipe
from csdt_lib.costs.costs import Label
from csdt_lib.imbalance.balanced import Balanced, save_balance
from csdt_lib.imbalance.thresholds import summary_with_cutoff
from csdt_lib.rough_sets.summary import Reduction
from csdt_lib.settings import RecipeSettings
from csdt_lib.settings.models import OPTIONS
from csdt_lib.store.layout import MODEL, read_json, write_json

REDUCTION = "reduction.json"
MODEL_SETTINGS = ("model", "rising", "falling", *OPTIONS)


def balance(examples: Examples, settings: RecipeSettings) -> Path:
    """Only the automatic choice fits models, so only it runs again when the model changes."""
    unused = ("reduce", "n_jobs", *(() if settings.imbalance == "auto" else MODEL_SETTINGS))
    return cached_stage("Handle imbalance", unused)(resample)(examples, settings)


def resample(folder: Path, examples: Examples, settings: RecipeSettings) -> None:
    rows = examples.load()
    recipe.balance(rows.features, rows.labels, settings, rows.positive).save(folder)


@cached_stage("Reduce the columns", unused={"n_jobs"})
def reduce(folder: Path, examples: Examples, balanced: Path, settings: RecipeSettings) -> None:
    rows, positive = _load(examples, balanced, settings)
    write_json(recipe.reduce_columns(rows, settings, positive), folder / REDUCTION)


@cached_stage("Train", unused={"n_jobs"})
def train(
    folder: Path, examples: Examples, balanced: Path, reduced: Path, settings: RecipeSettings
) -> None:
    rows, positive = _load(examples, balanced, settings)
    model = recipe.train(rows, load_reduction(reduced), settings, positive)
    model.save(folder / MODEL)
    save_balance(folder, summary_with_cutoff(model, rows))


def load_reduction(folder: Path) -> Reduction:
    return read_json(Reduction, folder / REDUCTION)


def _load(examples: Examples, balanced: Path, settings: RecipeSettings) -> tuple[Balanced, Label]:
    rows = examples.load()
    given = recipe.training_rows(rows.features, rows.labels, settings)
    return Balanced.load(balanced, given), rows.positive
