"""The earlier payments that history features need, kept on disk and read a stretch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.sources.features import LABELLED, TIME, history_features
from csdt_lib.sources.plan import Period, Plan
from csdt_lib.tables.times import DAY, TICK, days_of, longest_gap

ROW, NTH, PLACE = "csdt:row", "csdt:nth", "csdt:place"


@dataclass(frozen=True)
class Part:
    path: Path
    first: datetime
    last: datetime
    days: tuple[datetime, ...]
    has_labels: bool


def spool(batches: Iterable[pd.DataFrame], folder: Path) -> list[Part]:
    """Save batches of events. Each keeps its row's number."""
    folder.mkdir()
    parts = []
    for number, events in enumerate(each for each in batches if len(each)):
        events.rename_axis(ROW).reset_index().to_feather(path := folder / f"{number}.arrow")
        times = events[TIME]
        days = tuple(days_of(times).unique())
        parts.append(Part(path, times.min(), times.max(), days, bool(events[LABELLED].any())))
    return parts


def period_for(own: list[Part], plan: Plan) -> Period:
    """The times of all that the features of these rows may look at."""
    return Period(min(p.first for p in own) - plan.reach, max(p.last for p in own) + TICK)


@dataclass(frozen=True)
class Past:
    plan: Plan
    own: list[Part]
    """The events of the rows being scored."""
    source: list[Part]
    """Those of the history, which may hold the same payments too."""

    def features(self, events: pd.DataFrame) -> pd.DataFrame:
        """The features of one batch of the rows being scored, given as its events."""
        plan = self.plan
        if events.empty or not plan.reach:
            return history_features(events, plan.features, plan.delay)
        own, source = (self._relevant(parts, events) for parts in (self.own, self.source))
        # A payment is known by its time and keys, and by how many alike came before it.
        same = [TIME, *self._keys, NTH]
        places = source[same].assign(**{PLACE: np.arange(len(source))})
        place = own[same].merge(places, how="left", on=same)[PLACE].to_numpy(float, copy=True)
        is_new = np.isnan(place)
        place[is_new] = len(source) + np.arange(is_new.sum())
        context = pd.concat([source, own[is_new]], ignore_index=True)
        wanted = place[pd.Index(own[ROW]).get_indexer(events.index)].astype(np.intp)
        made = history_features(context, plan.features, plan.delay)
        return made.take(wanted).set_axis(events.index)

    def require_whole(self) -> None:
        """Features from a history with a hole would be wrong, and look right."""
        first = min(part.first for part in self.own)
        days = sorted({day for part in self.source for day in part.days})
        earlier = [day for day in days if day <= first]
        if not earlier or pd.Timestamp(first).normalize() - earlier[-1] > longest_gap(
            pd.Series(days)
        ):
            has = f"it stops on {earlier[-1]:%Y-%m-%d}" if earlier else "it has none"
            raise InputError(
                f"The model's features need the payments just before {first:%Y-%m-%d} from "
                f"{self.plan.data}, and {has}. Name a source that has them with --history."
            )
        mature = [part for part in self.source if part.first <= first - self.plan.delay]
        if self.plan.features.fraud_rates and mature and not any(p.has_labels for p in mature):
            raise InputError(f"The model's fraud rates need labels, and {self.plan.data} has none.")

    def shortfall(self) -> Iterator[str]:
        """Rows in the first days of any history have less of a past, as they did in training."""
        if self.source:
            begins, needed = (
                min(p.first for p in self.source),
                period_for(self.own, self.plan).start,
            )
            if begins - needed > DAY:
                yield (
                    f"The history begins on {begins:%Y-%m-%d}, and the first rows' features look "
                    f"back to {needed:%Y-%m-%d}."
                )

    @property
    def _keys(self) -> list[str]:
        features = self.plan.features
        return list(dict.fromkeys(each.by for each in (*features.spending, *features.fraud_rates)))

    def _relevant(self, parts: list[Part], events: pd.DataFrame) -> pd.DataFrame:
        """The events that are near enough to these in time, and share a key with one."""
        period = Period(events[TIME].min() - self.plan.reach, events[TIME].max() + TICK)
        keys = {key: events[key].unique() for key in self._keys}

        def stretches() -> Iterator[pd.DataFrame]:
            yield events.head(0).rename_axis(ROW).reset_index()
            for part in (p for p in parts if p.last >= period.start and p.first < period.end):
                found = pd.read_feather(part.path)
                shares = np.any(
                    [found[key].isin(keys[key]) | found[key].isna() for key in keys], axis=0
                )
                yield found[shares & period.holds(found[TIME])]

        found = pd.concat(stretches(), ignore_index=True)
        return found.assign(**{NTH: found.groupby([TIME, *keys], dropna=False).cumcount()})
