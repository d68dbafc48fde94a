"""The stages that take data in: read it, and validate it."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel, Field

from csdt.data_contracts.admission import Admission, Spelt, admit
from csdt.data_contracts.contract import Contract
from csdt.data_contracts.roles import Roles
from csdt.tasks.stage import cached_stage
from csdt_lib.sources.files import file_sha256
from csdt_lib.store.layout import read_json, write_json
from csdt_lib.tables.labels import Label, Labelled, labelled_rows
from csdt_lib.tables.mapped import columns_taken, map_table, release_pages, save_columns
from csdt_lib.tables.names import name_in
from csdt_lib.tables.reading import read_columns
from csdt_lib.tables.spellings import Hints, Spelling

TABLE, FACTS, ADMISSION = "table.arrows", "facts.json", "admission.json"


class Source(BaseModel):
    """A file as it was at one moment. Its suffixes say how it is read; its place is in no key."""

    path: Path = Field(exclude=True)
    suffixes: list[str]
    sha256: str

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(path=path, suffixes=path.suffixes, sha256=file_sha256(path))


class Facts(BaseModel):
    """What is known of a stored table beside its rows."""

    spellings: dict[str, Spelling]
    trial_from: datetime | None = None
    notes: tuple[str, ...] = ()


class Examples(BaseModel):
    """How a stage finds the labelled rows."""

    table: Source
    target: str
    positive: str
    classes: tuple[Label, ...]

    def load(self) -> Labelled:
        release_pages()  # those that an earlier stage read
        return self.among(map_table(self.table.path))

    def among(self, table: pd.DataFrame) -> Labelled:
        return labelled_rows(table, self.target, self.positive, self.classes)


@cached_stage("Read the data")
def read(folder: Path, source: Source, contract: Contract | None, hints: Hints) -> None:
    """Parse the file once, so that later stages all see the same rows, whatever befalls it."""
    facts = Facts(spellings={})

    def columns() -> Iterator[pd.Series]:
        known = contract.columns if contract else {}
        for column, spelling in read_columns(source.path, known, hints=hints):
            if spelling:
                facts.spellings[str(column.name)] = spelling
            yield column

    save_columns(folder / TABLE, columns())
    write_json(facts, folder / FACTS)
    if Source.at(source.path) != source:
        raise OSError(f"{source.path} changed while it was being read.")


@cached_stage("Check the contract")
def validate(
    folder: Path, table: Source, spelt: Spelt, roles: Roles, contract: Contract | None
) -> None:
    write_json(admit(map_table(table.path), roles, contract, spelt), folder / ADMISSION)


def load_admission(folder: Path) -> Admission:
    return read_json(Admission, folder / ADMISSION)


def examples_in(table: Source, admission: Admission) -> Examples:
    contract = admission.contract
    examples = Examples(
        table=table,
        target=contract.target,
        positive=str(contract.positive),
        classes=contract.classes,
    )
    if admission.unlabelled:
        examples.table = Source.at(keep_labelled(examples) / TABLE)
    return examples


@cached_stage("Leave out the unlabelled rows")
def keep_labelled(folder: Path, examples: Examples) -> None:
    """Once, on disk. Each later stage would otherwise hold its own copy of the rest."""
    table = map_table(examples.table.path)
    rows = examples.among(table[[name_in(table, examples.target)]]).rows
    save_columns(folder / TABLE, columns_taken(table, rows))
