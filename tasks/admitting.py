"""The stages that admit a stored table: check its contract, and keep its labelled rows."""

from pathlib import Path
from typing import NamedTuple

from csdt.data_contracts.admission import Admission, Spelt, admit
from csdt.data_contracts.contract import Contract
from csdt.data_contracts.roles import Roles
from csdt.tasks.data import TABLE
from csdt.tasks.examples import Examples, Source
from csdt.tasks.gathering import Tonight
from csdt.tasks.stage import cached_stage
from csdt_lib.settings import TrainSettings
from csdt_lib.store.layout import read_json, write_json
from csdt_lib.tables.mapped import columns_taken, map_table, save_columns
from csdt_lib.tables.names import name_in

ADMISSION = "admission.json"


class Admitted(NamedTuple):
    admission: Admission
    examples: Examples
    settled: TrainSettings
    """The settings to learn by."""


def admitted(tonight: Tonight, given: Contract | None) -> Admitted:
    folder = validate(tonight.table, tonight.facts.spellings, Roles.of(tonight.settings), given)
    admission = read_json(Admission, folder / ADMISSION)
    contract = admission.contract
    examples = Examples(
        table=tonight.table,
        target=contract.target,
        positive=str(contract.positive),
        classes=contract.classes,
    )
    if admission.unlabelled:
        examples.table = Source.at(keep_labelled(examples) / TABLE)
    return Admitted(admission, examples, admission.applied_to(tonight.settings))


@cached_stage("Check the contract")
def validate(
    folder: Path, table: Source, spelt: Spelt, roles: Roles, contract: Contract | None
) -> None:
    write_json(admit(map_table(table.path), roles, contract, spelt), folder / ADMISSION)


@cached_stage("Leave out the unlabelled rows")
def keep_labelled(folder: Path, examples: Examples) -> None:
    """Once, on disk. Each later stage would otherwise hold its own copy of the rest."""
    table = map_table(examples.table.path)
    rows = examples.among(table[[name_in(table, examples.target)]]).rows
    save_columns(folder / TABLE, columns_taken(table, rows))
