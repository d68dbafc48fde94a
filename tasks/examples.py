"""How a stage is told where its rows are."""

from dataclasses import replace
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel, Field

from csdt_lib.sources.files import file_sha256
from csdt_lib.tables.labels import Label, Labelled, labelled_rows
from csdt_lib.tables.mapped import map_table, release_freed, release_pages


class Source(BaseModel):
    """A file as it was at one moment. Its suffixes say how it is read; its place is in no key."""

    path: Path = Field(exclude=True)
    suffixes: list[str]
    sha256: str

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(path=path, suffixes=path.suffixes, sha256=file_sha256(path))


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
