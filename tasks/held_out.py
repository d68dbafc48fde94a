"""The work of the stages that run side by side. Without Prefect, it is quick to import."""

from pathlib import Path

from csdt.tasks.examples import Examples
from csdt_lib.evaluation.contest import try_recipe
from csdt_lib.evaluation.rounds import Study
from csdt_lib.settings import RecipeSettings, TrainSettings
from csdt_lib.store.layout import write_json

SHOWING = "showing.json"


def study_of(examples: Examples, settings: TrainSettings) -> Study:
    rows = examples.load()
    return Study.of(rows.features, rows.labels, settings, rows.positive).without_unread_columns()


def save_answers(
    folder: Path, examples: Examples, rounds: list[int], settings: TrainSettings
) -> None:
    study_of(examples, settings).run(rounds).save(folder)


def save_showing(
    folder: Path, examples: Examples, settings: TrainSettings, recipe: RecipeSettings
) -> None:
    write_json(try_recipe(study_of(examples, settings), recipe), folder / SHOWING)
