"""The stages that estimate what the model saves: batches of held-out tests, then their sum."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from csdt.tasks.examples import Examples
from csdt.tasks.held_out import save_answers, study_of
from csdt.tasks.processes import Processes, run_where_idle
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


class Tests(NamedTuple):
    threads_left: int | None  # for the final fit
    finish: Callable[[], list[Path]]


@contextmanager
def testing(examples: Examples, settings: TrainSettings) -> Iterator[Tests]:
    """The held-out tests begin on the cores that the final fit does not take."""
    study = study_of(examples, settings)
    batches = batches_of(study)
    sharing = side_by_side(study, len(batches) + 1)  # the final fit is one more
    del study  # whose folds would stay in memory meanwhile
    each = settings.model_copy(update={"n_jobs": sharing.threads})
    calls = [(examples, rounds, each) for rounds in batches]
    if settings.dask:
        yield Tests(sharing.threads, lambda: hold_out.start(calls)())
        return
    with Processes(sharing.at_once - 1, save_answers.__module__) as processes:
        wait = hold_out.start(calls)

        def finish() -> list[Path]:
            processes.join_in()
            return wait()

        yield Tests(sharing.threads, finish)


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
