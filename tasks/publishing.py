"""The last stage of training: the record, the report and the run folder."""

from datetime import UTC, datetime
from pathlib import Path

from csdt.tasks.data import Source, load_admission
from csdt.tasks.evaluating import load_evaluation
from csdt.tasks.learning import load_reduction
from csdt.tasks.stage import stage
from csdt_lib.imbalance.balanced import load_balance
from csdt_lib.model.model import load_model
from csdt_lib.report.page import render_report
from csdt_lib.run_record import (
    DataRecord,
    ModelRecord,
    RunRecord,
    installed_versions,
    new_run_id,
    top_rules,
)
from csdt_lib.settings import TrainSettings
from csdt_lib.store.layout import CONTRACT, MODEL, REPORT
from csdt_lib.store.runs import add_run


@stage("Write the run")
def publish(
    settings: TrainSettings,
    source: Source,
    simulated: bool,
    *,
    validated: Path,
    balanced: Path,
    reduced: Path,
    trained: Path,
    evaluated: Path,
) -> Path:
    admission, model = load_admission(validated), load_model(trained / MODEL)
    created = datetime.now(UTC)
    record = RunRecord(
        id=new_run_id(created),
        created=created,
        settings=settings.model_copy(update=dict(admission.roles)),
        seed=settings.seed,
        versions=installed_versions(),
        data=DataRecord(
            name=source.path.name,
            sha256=source.sha256,
            rows=admission.rows,
            positives=admission.positives,
            unlabelled=admission.unlabelled,
            simulated=simulated,
        ),
        positive=model.positive,
        negative=admission.negative,
        costs=tuple(model.costs.describe(model.positive, admission.negative)),
        left_out=admission.left_out,
        checks=admission.checks,
        balance=load_balance(balanced),
        reduction=load_reduction(reduced),
        evaluation=load_evaluation(evaluated),
        model=ModelRecord.of(model),
        top_rules=top_rules(model),
        notes=admission.notes,
    )
    files = {
        MODEL: (trained / MODEL).read_bytes().decode(),
        CONTRACT: admission.contract.to_json(),
        REPORT: render_report(record, model),
    }
    return add_run(settings.out, record, files)
