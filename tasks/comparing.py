"""The stage that tries one recipe on every held-out test."""

from pathlib import Path

from csdt.tasks.data import Examples
from csdt.tasks.evaluating import UNUSED
from csdt.tasks.stage import cached_stage
from csdt_lib.evaluation.contest import Showing, try_recipe
from csdt_lib.evaluation.rounds import Study
from csdt_lib.settings import RecipeSettings, TrainSettings

SHOWING = "showing.json"


@cached_stage("Try each method", unused=UNUSED | {"compare"})
def try_method(
    folder: Path, examples: Examples, settings: TrainSettings, recipe: RecipeSettings
) -> None:
    rows = examples.load()
    showing = try_recipe(Study.of(rows.features, rows.labels, settings, rows.positive), recipe)
    (folder / SHOWING).write_bytes(showing.model_dump_json().encode())


def load_showing(folder: Path) -> Showing:
    return Showing.model_validate_json((folder / SHOWING).read_bytes())
