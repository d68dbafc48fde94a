"""The stage that tries one recipe on every held-out test."""

from collections.abc import Collection
from pathlib import Path

from csdt.tasks.evaluating import UNUSED
from csdt.tasks.examples import Examples
from csdt.tasks.held_out import SHOWING, save_showing, study_of
from csdt.tasks.processes import Processes, run_where_idle
from csdt.tasks.stage import cached_stage
from csdt_lib.evaluation.batches import side_by_side
from csdt_lib.evaluation.contest import Showing
from csdt_lib.settings import RecipeSettings, TrainSettings
from csdt_lib.store.layout import read_json


def try_methods(
    examples: Examples, settings: TrainSettings, recipes: Collection[RecipeSettings]
) -> list[Showing]:
    sharing = side_by_side(study_of(examples, settings), len(recipes))
    each = (recipe.model_copy(update={"n_jobs": sharing.threads}) for recipe in recipes)
    with Processes(sharing.at_once - 1, save_showing.__module__) as processes:
        processes.join_in()
        folders = try_method.start((examples, settings, recipe) for recipe in each)()
    return [read_json(Showing, folder / SHOWING) for folder in folders]


@cached_stage("Try each method", unused=UNUSED | {"compare"})
def try_method(
    folder: Path, examples: Examples, settings: TrainSettings, recipe: RecipeSettings
) -> None:
    run_where_idle(save_showing, folder, examples, settings, recipe)
