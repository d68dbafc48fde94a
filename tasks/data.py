"""The stage that reads a file into a stored table."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from csdt.data_contracts.contract import Contract
from csdt.tasks.examples import Source
from csdt.tasks.stage import cached_stage
from csdt_lib.store.layout import write_json
from csdt_lib.tables.mapped import save_columns
from csdt_lib.tables.reading import read_columns
from csdt_lib.tables.spellings import Hints, Spelling

TABLE, FACTS = "table.arrows", "facts.json"


class Facts(BaseModel):
    """What is known of a stored table beside its rows."""

    spellings: dict[str, Spelling]
    trial_from: datetime | None = None
    notes: tuple[str, ...] = ()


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
