"""The last stage of training: the record, the report and the run folder."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from prefect.artifacts import create_markdown_artifact

from csdt.data_contracts.admission import Admission
from csdt.data_contracts.contract import Contract
from csdt.tasks.evaluating import EVALUATION, QUALITIES
from csdt.tasks.gathering import Tonight
from csdt.tasks.learning import load_reduction
from csdt.tasks.stage import stage
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.evaluation.results.qualities import Qualities
from csdt_lib.imbalance.balanced import load_balance
from csdt_lib.model.model import load_model
from csdt_lib.report.page import render_report
from csdt_lib.report.summary import as_markdown
from csdt_lib.run_record import (
    DataRecord,
    ModelRecord,
    RunRecord,
    costs_in_words,
    installed_versions,
    new_run_id,
    top_rules,
)
from csdt_lib.store.layout import CONTRACT, MODEL, REPORT, read_json
from csdt_lib.store.runs import add_run


def record_run(
    tonight: Tonight,
    admission: Admission,
    simulated: bool,
    *,
    reduced: Path,
    trained: Path,
    evaluated: Path,
) -> RunRecord:
    model = load_model(trained / MODEL)
    settings, created = tonight.settings, datetime.now(UTC)
    return RunRecord(
        id=new_run_id(created),
        created=created,
        settings=settings.model_copy(update=dict(admission.roles)),
        seed=settings.seed,
        versions=installed_versions(),
        data=DataRecord(
            name=settings.data.name,
            sha256=tonight.sha256,
            rows=admission.rows,
            positives=admission.positives,
            unlabelled=admission.unlabelled,
            simulated=simulated,
        ),
        positive=model.positive,
        negative=admission.negative,
        costs=costs_in_words(model),
        left_out=admission.left_out,
        checks=admission.checks,
        balance=load_balance(trained),
        reduction=load_reduction(reduced),
        evaluation=read_json(Evaluation, evaluated / EVALUATION),
        qualities=read_json(Qualities, evaluated / QUALITIES),
        model=ModelRecord.of(model),
        top_rules=top_rules(model),
        notes=admission.notes,
    )


@stage("Write the run")
def publish(
    record: RunRecord, contract: Contract, trained: Path, more_files: Mapping[str, str]
) -> Path:
    report = render_report(record, load_model(trained / MODEL))
    files = {
        MODEL: (trained / MODEL).read_bytes().decode(),
        CONTRACT: contract.to_json(),
        REPORT: report,
    }
    run = add_run(record.settings.out, record, files | dict(more_files))
    create_markdown_artifact(as_markdown(record), key="csdt-run", description=f"Run {record.id}")
    return run
