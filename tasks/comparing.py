"""The stage that tries one recipe on every held-out test."""

from pathlib import Path

from csdt.tasks.data import Examples
from csdt.tasks.evaluating import UNUSED, study_of
from csdt.tasks.stage import cached_stage
from csdt_lib.evaluation.contest import Showing, try_recipe
from csdt_lib.settings import RecipeSettings, TrainSettings
from csdt_lib.store.layout import read_json, write_json

SHOWING = "showing.json"


@cached_stage("Try each method", unused=UNUSED | {"compare"})
def try_method(
    folder: Path, examples: Examples, settings: TrainSettings, recipe: RecipeSettings
) -> None:
    write_json(try_recipe(study_of(examples, settings), recipe), folder / SHOWING)


def load_showing(folder: Path) -> Showing:
    return read_json(Showing, folder / SHOWING)
