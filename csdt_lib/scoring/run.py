"""One scoring run, from its settings to its record. It holds a batch of rows at a time."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Protocol

import pandas as pd

from csdt_lib.errors import require_columns
from csdt_lib.scoring.alerts import Spool
from csdt_lib.scoring.columns import raw_columns, spellings_for
from csdt_lib.scoring.inputs import Reader, gather_past
from csdt_lib.scoring.outputs import Scored, recorded, refuse_overwriting, score_writer
from csdt_lib.scoring.profile import Profile, settled
from csdt_lib.scoring.shards import FETCH, SCORES, Answered, Job, Mapper
from csdt_lib.scoring.tally import Tally
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.sources.files import Locator, digests_of, file_sha256, joint_sha256, naming
from csdt_lib.sources.plan import Period, midnight
from csdt_lib.store.layout import PROFILE, read_json
from csdt_lib.tables.names import column_of, name_in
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
        password: str | None,
    ) -> None:
        beside = model_path.with_name(PROFILE)
        profile = read_json(Profile, beside) if beside.is_file() else None
        self._settings, self._plan = settled(settings, profile)
        self._job, self._scratch, self._password = Job(model_path), scratch, password
        self._raw_spellings = profile.spellings if profile else {}
        self._locate = Locator(settings.database, password, scratch)
        self.model = self._job.model
        self.raw_columns = raw_columns(self.model, self._plan)
        self._tally = Tally(self.model, self._settings, profile.baseline if profile else None)

    def run(self, trained: Mapping[str, Spelling], guard: Guard | None, mapper: Mapper) -> Scored:
        """`trained` is how the training file spelt its columns."""
        settings, files, job = self._settings, self._files(), self._job
        spellings = spellings_for(self.model, trained, guard.columns if guard else ())
        reader = Reader(spellings | self._raw_spellings, settings.hints)
        if plan := self._plan:
            past = gather_past(
                files, plan, self.model.positive, reader, self._locate, self._scratch()
            )
            job = Job(job.model_path, past)
        with ExitStack() as stack:  # nothing is written unless this block ends well
            key = stack.enter_context(ThreadPoolExecutor(1)).submit(_key_of, job.model_path, files)
            write = stack.enter_context(score_writer(settings, self._password, key.result))
            write_queue = settings.queue and stack.enter_context(table_writer(settings.queue))
            scores = self._scores(mapper(job, self._batches(reader, files, guard)), guard)
            for batch in self._within_budget(scores) if settings.budget else scores:
                write(batch)
            hashes = key.result()
            if guard:
                guard.require_passed()
            if write_queue:
                write_queue(self._tally.queue.ranked())
        return recorded(self._summary(job, hashes))

    def _files(self) -> list[Path]:
        settings, plan = self._settings, self._plan
        assert settings.day is not None
        start = midnight(settings.day)
        files = self._locate(settings.data, Period(start, start + timedelta(days=1)))
        history = [path for path in (plan.data, plan.labels) if path] if plan else []
        refuse_overwriting(settings, [settings.data, *files, *history, self._job.model_path])
        return files

    def _batches(
        self, reader: Reader, files: list[Path], guard: Guard | None
    ) -> Iterator[pd.DataFrame]:
        settings = self._settings
        names = [*reader.spellings, *self.model.lookups, *(guard.columns if guard else ())]
        names += filter(None, [*settings.keep, settings.time, settings.group])
        for file, rows in reader.batches(files, names, ids=True):
            with naming(file):
                needed = [name_in(rows, name) for name in self.raw_columns]
                require_columns(needed, rows.columns, "the model")
            yield rows

    def _scores(self, answered: Answered, guard: Guard | None) -> Iterator[pd.DataFrame]:
        copied: list[str] | None = None
        own = [*SCORES, FETCH] if self.model.tariff else SCORES
        for rows, answer in answered:
            if copied is None:
                kept = [str(column_of(rows, name, "--keep").name) for name in self._settings.keep]
                copied = [n for n in dict.fromkeys([*id_columns(rows), *kept]) if n not in own]
            scores = pd.concat([rows.reindex(columns=copied), answer[own]], axis=1)
            with_features = rows.assign(**answer.drop(columns=own))
            if guard:
                guard.see(with_features)
            self._tally.see(with_features, scores)
            yield scores

    def _within_budget(self, scores: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        spool = Spool(self._scratch())
        for batch in scores:
            spool.add(batch)
        return spool.alerting_only(self._tally.queue.ranked().index, self.model)

    def _summary(self, job: Job, key: Mapping[str, str]) -> Scored:
        settings, tally = self._settings, self._tally
        alerts, saving = tally.raised()
        files = {str(path): file_sha256(path) for path in (settings.out, settings.queue) if path}
        return Scored(
            model=job.model_path,
            model_sha256=key["model_sha256"],
            data=settings.data,
            data_sha256=key["data_sha256"],
            written=files | ({f"the table {settings.table}": None} if settings.table else {}),
            rows=tally.rows,
            alerts=alerts,
            expected_saving=saving,
            budget=settings.budget,
            beyond_budget=tally.worth_an_alert - alerts,
            unseen_levels=tally.unseen_levels,
            waiting=tally.waiting,
            drift=tally.drift(),
            notes=tuple(job.past.shortfall()) if job.past else (),
        )


def _key_of(model: Path, data: list[Path]) -> dict[str, str]:
    return {"model_sha256": file_sha256(model), "data_sha256": joint_sha256(digests_of(data))}
