"""The stages that estimate what the model saves: batches of held-out tests, then their sum."""

from pathlib import Path

from csdt.tasks.data import Examples
from csdt.tasks.stage import cached_stage
from csdt_lib.evaluation.answers import Answers
from csdt_lib.evaluation.batches import batches_of, side_by_side
from csdt_lib.evaluation.estimate import summarise
from csdt_lib.evaluation.qualities import qualities
from csdt_lib.evaluation.rounds import Study
from csdt_lib.model.model import load_model
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.operation import OperationSettings
from csdt_lib.store.layout import MODEL, write_json

EVALUATION = "evaluation.json"
QUALITIES = "qualities.json"
UNUSED = {*OperationSettings.model_fields, "contract", "n_jobs"} - {"budget"}


def evaluate(examples: Examples, trained: Path, settings: TrainSettings) -> Path:
    study = study_of(examples, settings)
    calls = [(examples, rounds, settings) for rounds in batches_of(study)]
    return sum_up(examples, hold_out.map(calls, side_by_side(study)), trained, settings)


@cached_stage("Test on held-out rows", unused=UNUSED | {"allow", "current", "segment", "stress"})
def hold_out(folder: Path, examples: Examples, rounds: list[int], settings: TrainSettings) -> None:
    study_of(examples, settings).run(rounds).save(folder)


@cached_stage("Evaluate", unused=UNUSED)
def sum_up(
    folder: Path, examples: Examples, batches: list[Path], trained: Path, settings: TrainSettings
) -> None:
    study, model = study_of(examples, settings), load_model(trained / MODEL)
    answers = Answers.joined(map(Answers.load, batches))
    write_json(summarise(study, answers, model), folder / EVALUATION)
    write_json(qualities(study, answers, model), folder / QUALITIES)


def study_of(examples: Examples, settings: TrainSettings) -> Study:
    rows = examples.load()
    return Study.of(rows.features, rows.labels, settings, rows.positive).without_unread_columns()
