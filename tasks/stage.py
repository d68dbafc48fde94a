"""What every stage shares: its Prefect task, its retries, its cache key and its progress."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
import errno
import logging
import time
from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun
from pydantic import BaseModel

from csdt.tasks import cache

P = ParamSpec("P")
R = TypeVar("R")

RETRY_DELAYS = [1.0, 5.0]
LASTING_ERRORS = {errno.EACCES, errno.EISDIR, errno.ENOENT, errno.ENOTDIR, errno.EROFS}

progress = logging.getLogger("csdt.progress")
"""DEBUG says what has just begun; INFO says what is done."""


def stage(title: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function a task that runs every time."""

    def decorate(work: Callable[P, R]) -> Callable[P, R]:
        retried = _retried_task(work).with_options(cache_policy=NO_CACHE, persist_result=False)

        @wraps(work)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            result: R = _run_with_progress(title, retried, *args, **kwargs)
            return result

        return run

    return decorate


def cached_stage(
    title: str, unused: Collection[str] = ()
) -> Callable[[Callable[Concatenate[Path, P], None]], Callable[P, Path]]:
    """Make a function that fills a folder into a task that returns the folder, cached by content.

    The key covers every input, but for the fields named in `unused`. So a new setting makes
    every stage run again until someone states that it does not matter there.
    """

    def decorate(fill: Callable[Concatenate[Path, P], None]) -> Callable[P, Path]:
        @wraps(fill)
        def work(folder: Path, *args: P.args, **kwargs: P.kwargs) -> None:
            with cache.writing(folder) as draft:
                fill(draft, *args, **kwargs)

        retried = _retried_task(work)

        def run(*args: P.args, **kwargs: P.kwargs) -> Path:
            inputs = [_without(unused, value) for value in (*args, *sorted(kwargs.items()))]
            folder = cache.folder_for(fill.__name__, inputs)
            cached = retried.with_options(
                cache_key_fn=lambda *_: f"{folder.name}.json",
                cache_expiration=cache.LIFETIME,
                # Prefect remembers that the stage ran, but cannot know if its files are gone.
                refresh_cache=not cache.claim(folder),
                persist_result=True,
                result_storage=cache.cache_root(),
                result_serializer="json",
            )
            _run_with_progress(title, cached, folder, *args, **kwargs)
            return folder

        return run

    return decorate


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
    state = work(*args, **kwargs, return_state=True)
    result = state.result()
    took = "cached" if state.name == "Cached" else f"{time.perf_counter() - start:.1f} s"
    progress.info("%s (%s)", title, took)
    return result
