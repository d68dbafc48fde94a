"""What a scoring run reads: its own rows in batches, and the past that their features need."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.scoring.past import Past, period_for, spool
from csdt_lib.sources.features import TIME
from csdt_lib.sources.files import Locator, naming, not_outside
from csdt_lib.sources.labelling import Chargebacks, events_of
from csdt_lib.sources.plan import Period, Plan
from csdt_lib.tables.labels import Label
from csdt_lib.tables.names import name_in, name_key
from csdt_lib.tables.privacy import is_id_name
from csdt_lib.tables.reading import read_batches
from csdt_lib.tables.spellings import Hints, Spelling


@dataclass(frozen=True)
class Reader:
    spellings: Mapping[str, Spelling]
    hints: Hints

    def batches(
        self, files: list[Path], names: Iterable[str], ids: bool = False
    ) -> Iterator[tuple[Path, pd.DataFrame]]:
        """The named columns of each file in turn. The index counts rows through all files."""
        keys, start = set(map(name_key, names)), 0

        def is_wanted(name: str) -> bool:
            return name_key(name) in keys or (ids and is_id_name(name))

        for file in files:
            for rows in read_batches(file, self.spellings, hints=self.hints, wanted=is_wanted):
                yield file, rows.set_axis(range(start, start := start + len(rows)))


def gather_past(
    files: list[Path], plan: Plan, positive: Label, reader: Reader, locate: Locator, folder: Path
) -> Past:
    """Two narrow passes: over the rows to be scored, and over the history before them."""

    def events(files: list[Path], chargebacks: Chargebacks | None) -> Iterator[pd.DataFrame]:
        for file, rows in reader.batches(files, plan.columns):
            with naming(file):
                found = events_of(rows, plan, chargebacks, positive)
            yield found

    own = spool(events(files, None), folder / "own")
    if not own or not plan.reach:
        return Past(plan, own, [])
    period = period_for(own, plan)
    chargebacks = (
        chargebacks_of(plan, reader, locate, period) if plan.features.fraud_rates else None
    )
    if chargebacks:  # the rows being scored may be old enough to be each other's labelled past
        own = spool(events(files, chargebacks), folder / "own-labelled")
    history = not_outside(_located(locate, plan.data, period), str(plan.time), period)
    within = (each[period.holds(each[TIME])] for each in events(history, chargebacks))
    past = Past(plan, own, spool(within, folder / "source"))
    past.require_whole()
    return past


def chargebacks_of(
    plan: Plan, reader: Reader, locate: Locator, period: Period
) -> Chargebacks | None:
    if not plan.labels:
        return None
    ids = reader.spellings[name_in(reader.spellings, str(plan.label_id))]
    return Chargebacks.read(_located(locate, plan.labels, period), plan, ids, period.end)


def _located(locate: Locator, path: Path, period: Period) -> list[Path]:
    try:
        return locate(path, period.with_slack())
    except InputError as error:
        raise InputError(
            f"{error}\nThe model needs it, as in training. If it has moved, give --history "
            "or --labels."
        ) from None
