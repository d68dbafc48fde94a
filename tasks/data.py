"""The stages that take data in: read it, and validate it."""

from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
from pydantic import BaseModel, TypeAdapter

from csdt.data_contracts.admission import Admission, admit
from csdt.data_contracts.contract import Contract
from csdt.data_contracts.roles import Roles
from csdt.tasks.stage import cached_stage
from csdt_lib.sources.files import file_sha256
from csdt_lib.tables.labels import Label, Labelled, labelled_rows
from csdt_lib.tables.names import match_columns
from csdt_lib.tables.reading import read_described
from csdt_lib.tables.spellings import NO_HINTS, Hints, Spelling

TABLE = "table.arrow"
SPELT = "spelt.json"
ADMISSION = "admission.json"

Spelt = dict[str, Spelling]
_SPELT = TypeAdapter(Spelt)


class Source(BaseModel):
    """A file as it was at one moment. Its suffixes say how it is read."""

    path: Path
    suffixes: list[str]
    sha256: str

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(path=path, suffixes=path.suffixes, sha256=file_sha256(path))


class Examples(BaseModel):
    """How a stage finds the labelled rows: `table` is the folder that `read` returned."""

    table: Path
    target: str
    positive: str
    classes: tuple[Label, ...]

    @classmethod
    def of(cls, table: Path, admission: Admission) -> Self:
        contract = admission.contract
        return cls(
            table=table,
            target=contract.target,
            positive=str(contract.positive),
            classes=contract.classes,
        )

    def load(self) -> Labelled:
        return labelled_rows(_load_table(self.table), self.target, self.positive, self.classes)


@cached_stage("Read the data", unused={"path"})
def read(
    folder: Path,
    source: Source,
    contract: Contract | None,
    hints: Hints = NO_HINTS,
    spelt: Spelt | None = None,
) -> None:
    """Parse the file once, so that later stages all see the same rows, whatever befalls it.

    If the file was gathered from others, `spelt` is how they spelt their columns.
    """
    table, own = read_described(source.path, contract.columns if contract else {}, hints=hints)
    if Source.at(source.path) != source:
        raise OSError(f"{source.path} changed while it was being read.")
    table = match_columns(table, [contract.target]) if contract else table
    save_table(folder, table, spelt or own)


def save_table(folder: Path, table: pd.DataFrame, spelt: Spelt | None = None) -> None:
    (folder / SPELT).write_bytes(_SPELT.dump_json(spelt or {}))
    rows = pa.Table.from_pandas(table, preserve_index=False)
    with pa.ipc.new_file(str(folder / TABLE), rows.schema) as writer:
        writer.write_table(rows)


@cached_stage("Check the contract")
def validate(folder: Path, table: Path, roles: Roles, contract: Contract | None) -> None:
    spelt = _SPELT.validate_json((table / SPELT).read_bytes())
    admission = admit(_load_table(table), roles, contract, spelt)
    (folder / ADMISSION).write_bytes(admission.model_dump_json().encode())


def load_admission(folder: Path) -> Admission:
    return Admission.model_validate_json((folder / ADMISSION).read_bytes())


def _load_table(folder: Path) -> pd.DataFrame:
    """Map the file into memory: columns of plain numbers are not copied."""
    with pa.memory_map(str(folder / TABLE)) as file:
        table: pd.DataFrame = pa.ipc.open_file(file).read_all().to_pandas(split_blocks=True)
    return table
