"""The stage that reads a file into a stored table, and how later stages find its rows."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel, Field

from csdt.data_contracts.contract import Contract
from csdt.tasks.stage import cached_stage
from csdt_lib.sources.files import file_sha256
from csdt_lib.store.layout import write_json
from csdt_lib.tables.labels import Label, Labelled, labelled_rows
from csdt_lib.tables.mapped import map_table, release_freed, release_pages, save_columns
from csdt_lib.tables.reading import read_columns
from csdt_lib.tables.spellings import Hints, Spelling

TABLE, FACTS = "table.arrows", "facts.json"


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
        rows = self.among(map_table(self.table.path))
        release_pages()  # what earlier stages read, and what they left
        release_freed(len(rows.labels))
        return replace(rows, labels=rows.labels.astype("category"))  # a byte each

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
