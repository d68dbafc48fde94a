"""The stage that estimates what the model saves."""

from pathlib import Path

from csdt.tasks.data import Examples
from csdt.tasks.stage import cached_stage
from csdt_lib.evaluation import estimate
from csdt_lib.evaluation.results import Evaluation
from csdt_lib.model.model import load_model
from csdt_lib.settings import TrainSettings
from csdt_lib.store.layout import MODEL

EVALUATION = "evaluation.json"


@cached_stage("Evaluate", unused={"data", "out", "contract", "allow", "n_jobs"})
def evaluate(folder: Path, examples: Examples, trained: Path, settings: TrainSettings) -> None:
    rows, model = examples.load(), load_model(trained / MODEL)
    evaluation = estimate.evaluate(rows.features, rows.labels, settings, rows.positive, model)
    (folder / EVALUATION).write_bytes(evaluation.model_dump_json().encode())


def load_evaluation(folder: Path) -> Evaluation:
    return Evaluation.model_validate_json((folder / EVALUATION).read_bytes())
