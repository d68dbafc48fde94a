"""What every stage shares: its Prefect task, its retries, its cache key and its progress."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
import errno
import logging
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun
from prefect.futures import PrefectFuture
from prefect.utilities.annotations import quote
from pydantic import BaseModel

from csdt.tasks import cache

P = ParamSpec("P")
R = TypeVar("R")

RETRY_DELAYS = [1.0, 5.0]
LASTING_ERRORS = {errno.EACCES, errno.EISDIR, errno.ENOENT, errno.ENOTDIR, errno.EROFS}

progress = logging.getLogger("csdt.progress")
"""DEBUG says what has just begun; INFO says what is done."""


def uncached_task(work: Callable[P, R]) -> Task[P, R]:
    task = _retried_task(work).with_options(cache_policy=NO_CACHE, persist_result=False)
    return cast(Task[P, R], task)


def stage(title: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function a task that runs every time."""

    def decorate(work: Callable[P, R]) -> Callable[P, R]:
        retried = uncached_task(work)

        @wraps(work)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            result: R = _run_with_progress(title, retried, *args, **kwargs)
            return result

        return run

    return decorate


class CachedStage(Generic[P]):
    """A function that fills a folder, as a task that returns the folder, cached by content."""

    def __init__(
        self, title: str, unused: Collection[str], fill: Callable[Concatenate[Path, P], None]
    ) -> None:
        @wraps(fill)
        def work(folder: Path, *args: P.args, **kwargs: P.kwargs) -> None:
            with cache.writing(folder) as draft:
                fill(draft, *args, **kwargs)

        self._title, self._unused, self._name = title, unused, fill.__name__
        self._task = _retried_task(work)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Path:
        folder = self._folder_for([*args, *sorted(kwargs.items())])
        _run_with_progress(self._title, self._task_for(folder), folder, *args, **kwargs)
        return folder

    def start(self, calls: Iterable[Sequence[Any]]) -> Callable[[], list[Path]]:
        """Submit a task for each tuple of arguments. What this returns waits for their folders."""
        start = time.perf_counter()
        folders: list[Path] = []
        futures: list[PrefectFuture[None]] = []
        for args in calls:
            folders.append(self._folder_for(args))
            futures.append(self._task_for(folders[-1]).submit(folders[-1], *args))

        def finish() -> list[Path]:
            progress.debug(self._title)
            for future in futures:
                future.result()
            _report_done(self._title, start, [future.state for future in futures])
            return folders

        return finish

    def _folder_for(self, inputs: Iterable[object]) -> Path:
        return cache.folder_for(self._name, [_without(self._unused, value) for value in inputs])

    def _task_for(self, folder: Path) -> Task[..., Any]:
        return self._task.with_options(
            cache_key_fn=lambda *_: f"{folder.name}.json",
            cache_expiration=cache.LIFETIME,
            # Prefect remembers that the stage ran, but cannot know if its files are gone.
            refresh_cache=not cache.claim(folder),
            persist_result=True,
            result_storage=folder.parent,
            result_serializer="json",
        )


def cached_stage(
    title: str, unused: Collection[str] = ()
) -> Callable[[Callable[Concatenate[Path, P], None]], CachedStage[P]]:
    """The key covers every input, but for the fields named in `unused`.

    So a new setting makes every stage run again until someone states that it does not matter there.
    """
    return lambda fill: CachedStage(title, unused, fill)


def _without(unused: Collection[str], value: object) -> object:
    return value.model_dump(exclude=set(unused)) if isinstance(value, BaseModel) else value


def _retried_task(work: Callable[..., Any]) -> Task[..., Any]:
    return Task(
        work,
        retries=len(RETRY_DELAYS),
        retry_delay_seconds=RETRY_DELAYS,
        retry_condition_fn=_may_pass_next_time,
    )


def _may_pass_next_time(task: Task[..., Any], task_run: TaskRun, state: State[Any]) -> bool:
    """A share that dropped out may come back. Bad input, or a bug, will fail the same way."""
    return isinstance(state.data, OSError) and state.data.errno not in LASTING_ERRORS


def _run_with_progress(title: str, work: Task[..., Any], *args: Any, **kwargs: Any) -> Any:
    progress.debug(title)
    start = time.perf_counter()
    # Unless they are quoted, Prefect searches every field of the arguments for futures, twice.
    quoted = {name: quote(value) for name, value in kwargs.items()}
    state = work(*map(quote, args), **quoted, return_state=True)
    result = state.result()
    _report_done(title, start, [state])
    return result


def _report_done(title: str, start: float, states: Iterable[State[Any]]) -> None:
    is_cached = all(state.name == "Cached" for state in states)
    progress.info(
        "%s (%s)", title, "cached" if is_cached else f"{time.perf_counter() - start:.1f} s"
    )
