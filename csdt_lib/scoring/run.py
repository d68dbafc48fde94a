"""One scoring run, from its settings to its record. It holds a batch of rows at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Protocol

import pandas as pd

from csdt_lib.errors import InputError, require_columns
from csdt_lib.scoring.alerts import Queue, Spool
from csdt_lib.scoring.drift import DriftWatch
from csdt_lib.scoring.inputs import Reader, gather_past
from csdt_lib.scoring.outputs import Scored, recorded, refuse_overwriting, score_writer
from csdt_lib.scoring.profile import Profile, settled
from csdt_lib.scoring.shards import SCORES, Job, Mapper, one_by_one
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.sources.files import Locator, digests_of, file_sha256, joint_sha256, naming
from csdt_lib.sources.plan import Period, column_of, local_times, midnight, name_in
from csdt_lib.store.layout import PROFILE, read_json
from csdt_lib.tables.levels import FEW_LEVELS
from csdt_lib.tables.privacy import id_columns
from csdt_lib.tables.spellings import Spelling
from csdt_lib.tables.writing import table_writer


class Guard(Protocol):
    """A contract's watch over the rows. Contracts are a layer above this library."""

    @property
    def columns(self) -> set[str]: ...
    def see(self, batch: pd.DataFrame) -> None: ...
    def require_passed(self) -> None: ...


class Scoring:
    """`scratch` makes a private folder, which the caller removes. Plain files need none."""

    def __init__(
        self,
        settings: ScoreSettings,
        model_path: Path,
        scratch: Callable[[], Path],
        password: str | None = None,
    ) -> None:
        beside = model_path.with_name(PROFILE)
        self._profile = read_json(Profile, beside) if beside.is_file() else None
        self._settings, self._plan = settled(settings, self._profile)
        self._job, self._scratch, self._password = Job(model_path), scratch, password
        self._model = self._job.model
        if self._settings.budget and not self._model.is_binary:
            raise InputError("An alert budget needs a model of two classes.")
        self._locate = Locator(settings.database, password, scratch)
        self._queue = Queue(self._settings.budget)
        self._drift = DriftWatch(self._profile.baseline) if self._profile else None
        self._unseen: Counter[str] = Counter()
        self._rows, self._alerts, self._saving = 0, 0, 0.0

    @property
    def columns_checked(self) -> list[str]:
        """The raw columns that decide a score."""
        if self._plan is None:
            return list(self._model.columns_needed)
        features = self._plan.features
        raw = [name for name in self._model.columns_needed if name not in features.names]
        return list(dict.fromkeys([*raw, *features.columns]))

    def run(
        self, spellings: Mapping[str, Spelling], guard: Guard | None, mapper: Mapper = one_by_one
    ) -> Scored:
        settings, model_path, plan = self._settings, self._job.model_path, self._plan
        assert settings.day is not None
        start = midnight(settings.day)
        files = self._locate(settings.data, Period(start, start + timedelta(days=1)))
        sources = [path for path in (plan.data, plan.labels) if path] if plan else []
        refuse_overwriting(settings, [settings.data, *files, *sources, model_path])
        reader = Reader(self._spellings(spellings, guard), settings.hints)
        if plan:
            positive = self._model.positive
            past = gather_past(files, plan, positive, reader, self._locate, self._scratch())
            self._job = Job(model_path, past)
        key = {
            "model_sha256": file_sha256(model_path),
            "data_sha256": joint_sha256(digests_of(files)),
        }
        with ExitStack() as stack:
            write = stack.enter_context(score_writer(settings, self._password, key))
            write_queue = settings.queue and stack.enter_context(table_writer(settings.queue))
            scores = self._scores(mapper(self._job, self._batches(reader, files, guard)))
            for batch in self._within_budget(scores) if settings.budget else scores:
                write(batch)
            if guard:
                guard.require_passed()
            if write_queue:
                write_queue(self._queue.ranked())
        return recorded(self._summary(key))

    def _spellings(self, given: Mapping[str, Spelling], guard: Guard | None) -> dict[str, Spelling]:
        """Of the columns that are computed with. Ids are copied as they are written."""
        model = self._model
        known = {name: Spelling(kind="number") for name in model.columns_needed}
        for name in model.text_columns:
            levels = model.column_named[name].levels
            known[name] = Spelling(kind="text", levels=levels if len(levels) <= FEW_LEVELS else ())
        read = {*known, *(guard.columns if guard else ())}
        contract = {name: each for name, each in given.items() if name in read}
        return known | (self._profile.spellings if self._profile else {}) | contract

    def _batches(
        self, reader: Reader, files: list[Path], guard: Guard | None
    ) -> Iterator[pd.DataFrame]:
        settings, needed = self._settings, self.columns_checked
        names = [*needed, *settings.keep, *filter(None, [settings.time, settings.group])]
        names += guard.columns if guard else ()
        for file, rows in reader.batches(files, names, ids=True):
            with naming(file):
                require_columns([name_in(rows, name) for name in needed], rows.columns, "the model")
            if guard:
                guard.see(rows)
            yield rows

    def _scores(
        self, answered: Iterator[tuple[pd.DataFrame, pd.DataFrame]]
    ) -> Iterator[pd.DataFrame]:
        copied: list[str] | None = None
        for rows, answer in answered:
            if copied is None:
                kept = [str(column_of(rows, name, "--keep").name) for name in self._settings.keep]
                copied = [n for n in dict.fromkeys([*id_columns(rows), *kept]) if n not in SCORES]
            scores = pd.concat([rows.reindex(columns=copied), answer[SCORES]], axis=1)
            self._take_note(rows.assign(**answer.drop(columns=SCORES)), scores)
            yield scores

    def _take_note(self, rows: pd.DataFrame, scores: pd.DataFrame) -> None:
        settings, alerts = self._settings, scores[scores["decision"] == self._model.positive]
        self._rows += len(rows)
        self._alerts += len(alerts)
        self._saving += float(alerts["expected_saving"].sum())
        self._unseen.update(self._model.unseen_levels(rows))
        if self._drift:
            self._drift.see(rows, scores["probability"], len(alerts))
        if settings.budget or settings.queue:
            times, cards = None, None
            if settings.time:
                times = local_times(
                    column_of(rows, settings.time, "--time"), str(settings.timezone)
                )
            if settings.group and settings.budget:
                cards = column_of(rows, settings.group, "--group")
            self._queue.offer(alerts, times, cards)

    def _within_budget(self, scores: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        spool = Spool(self._scratch())
        for batch in scores:
            spool.add(batch)
        return spool.alerting_only(self._queue.ranked().index, self._model)

    def _summary(self, key: Mapping[str, str]) -> Scored:
        settings, alerts, saving = self._settings, self._alerts, self._saving
        if settings.budget:
            queue = self._queue.ranked()
            alerts, saving = len(queue), float(queue["expected_saving"].sum())
        files = {str(path): file_sha256(path) for path in (settings.out, settings.queue) if path}
        return Scored(
            model=self._job.model_path,
            model_sha256=key["model_sha256"],
            data=settings.data,
            data_sha256=key["data_sha256"],
            written=files | ({f"the table {settings.table}": None} if settings.table else {}),
            rows=self._rows,
            alerts=alerts,
            expected_saving=saving,
            budget=settings.budget,
            beyond_budget=self._alerts - alerts,
            unseen_levels=self._unseen,
            drift=self._drift.result() if self._drift else None,
            notes=tuple(self._job.past.shortfall()) if self._job.past else (),
        )
