"""The stages that take data in: read it, and validate it."""

import hashlib
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
from pydantic import BaseModel

from csdt.data_contracts.admission import Admission, Roles, admit
from csdt.data_contracts.contract import Contract
from csdt.tasks.stage import cached_stage
from csdt_lib.tables.labels import Label, Labelled, labelled_rows
from csdt_lib.tables.reading import match_columns, read_table

TABLE = "table.arrow"
ADMISSION = "admission.json"


class Source(BaseModel):
    """A file as it was at one moment. Its suffixes say how it is read."""

    path: Path
    suffixes: list[str]
    sha256: str

    @classmethod
    def at(cls, path: Path) -> Self:
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        return cls(path=path, suffixes=path.suffixes, sha256=sha256)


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
def read(folder: Path, source: Source, contract: Contract | None) -> None:
    """Parse the file once, so that later stages all see the same rows, whatever befalls it."""
    table = read_table(source.path, text_columns=contract.text_columns if contract else ())
    if Source.at(source.path) != source:
        raise OSError(f"{source.path} changed while it was being read.")
    if contract:
        table = match_columns(table, [*contract.columns, contract.target])
    rows = pa.Table.from_pandas(table, preserve_index=False)
    with pa.ipc.new_file(str(folder / TABLE), rows.schema) as writer:
        writer.write_table(rows)


@cached_stage("Check the contract")
def validate(folder: Path, table: Path, roles: Roles, contract: Contract | None) -> None:
    admission = admit(_load_table(table), roles, contract)
    (folder / ADMISSION).write_bytes(admission.model_dump_json().encode())


def load_admission(folder: Path) -> Admission:
    return Admission.model_validate_json((folder / ADMISSION).read_bytes())


def _load_table(folder: Path) -> pd.DataFrame:
    """Map the file into memory: columns of plain numbers are not copied."""
    with pa.memory_map(str(folder / TABLE)) as file:
        table: pd.DataFrame = pa.ipc.open_file(file).read_all().to_pandas(split_blocks=True)
    return table
