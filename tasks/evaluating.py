"""The stages that estimate what the model saves: batches of held-out tests, then their sum."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from csdt.tasks.examples import Examples
from csdt.tasks.held_out import save_answers, study_of
from csdt.tasks.processes import run_where_idle, spare_processes
from csdt.tasks.stage import cached_stage
from csdt_lib.evaluation.answers import Answers
from csdt_lib.evaluation.batches import batches_of, side_by_side
from csdt_lib.evaluation.estimate import summarise
from csdt_lib.evaluation.qualities import qualities
from csdt_lib.model.model import load_model
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.operation import OperationSettings
from csdt_lib.store.layout import MODEL, write_json

EVALUATION = "evaluation.json"
QUALITIES = "qualities.json"
UNUSED = {*OperationSettings.model_fields, "contract", "n_jobs"} - {"budget"}


@contextmanager
def preparing_tests(
    examples: Examples, settings: TrainSettings
) -> Iterator[Callable[[], list[Path]]]:
    """Yields what runs the held-out tests. Until then, processes get ready for them."""
    study = study_of(examples, settings)
    batches = batches_of(study)
    sharing = side_by_side(study, len(batches))
    del study
    each = settings.model_copy(update={"n_jobs": sharing.threads})
    with spare_processes(sharing.at_once - 1, save_answers.__module__):
        yield lambda: hold_out.map([(examples, rounds, each) for rounds in batches])


@cached_stage("Test on held-out rows", unused=UNUSED | {"allow", "current", "segment", "stress"})
def hold_out(folder: Path, examples: Examples, rounds: list[int], settings: TrainSettings) -> None:
    run_where_idle(save_answers, folder, examples, rounds, settings)


@cached_stage("Evaluate", unused=UNUSED)
def sum_up(
    folder: Path, examples: Examples, batches: list[Path], trained: Path, settings: TrainSettings
) -> None:
    study, model = study_of(examples, settings), load_model(trained / MODEL)
    answers = Answers.joined(map(Answers.load, batches))
    write_json(summarise(study, answers, model), folder / EVALUATION)
    write_json(qualities(study, answers, model), folder / QUALITIES)
