"""Where a run finds its rows, and where its result goes."""

from pathlib import Path
from typing import Annotated

from csdt_lib.settings.base import Flag, Settings

RUN = "Run"


class OperationSettings(Settings):
    data: Annotated[Path, Flag(RUN, "Labelled rows: CSV or Parquet.", is_argument=True)]
    out: Annotated[Path, Flag(RUN, "Where runs are kept.", "STORE")]
