"""Where a run finds its rows, and where its result goes."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from csdt_lib.settings.base import Flag, Settings

RUN = "Run"


class OperationSettings(Settings):
    data: Annotated[Path, Flag(RUN, "Labelled rows: CSV or Parquet.", is_argument=True)]
    out: Annotated[Path, Flag(RUN, "Where runs are kept.", "STORE")]
    budget: Annotated[int | None, Flag(RUN, "The most alerts a day, one for each group.")] = Field(
        None, ge=1
    )
