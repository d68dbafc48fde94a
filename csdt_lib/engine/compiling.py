"""The one way that kernels are compiled and cached."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.ccallback import CFunc
from numba.misc.appdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

NOTICE = "Compiling kernels for this machine, once for each kind of job. This takes some seconds."


def _hash_of_callees() -> str:
    """numba notices a change to a kernel's own file only, not to the files of what it calls."""
    engine = Path(__file__).parent
    sources = {path: path.read_bytes() for path in sorted(engine.parent.rglob("*.py"))}
    called = (text for path, text in sources.items() if engine in path.parents or b"@inner" in text)
    return hashlib.sha256(b"".join(called)).hexdigest()[:16]


_CACHE = Path(numba.config.CACHE_DIR or user_cache_dir("csdt")) / "kernels" / _hash_of_callees()
_CALLBACKS: dict[Callable[..., None], Any] = {}
_LOCK = RLock()
_PLAIN = {"error_model": "numpy", "no_cfunc_wrapper": True}


def is_compiled() -> bool:
    """Whether some kernel of this release is on disk."""
    return any(_CACHE.rglob("*.nbc"))


def kernel(function: Function) -> Function:
    """Compile on first call and keep the result on disk. The caller brings all of its arrays.

    Kernels release the GIL and run on our own threads: numba's `parallel=True` aborts the
    process when two tasks call it at once.
    """
    return cast(Function, _cached(numba.njit(nogil=True, _nrt=False, **_PLAIN)(function)))


def allocating_kernel(function: Function) -> Function:
    """A kernel that may make arrays. Counting references to them makes it slower to compile."""
    return cast(Function, _cached(numba.njit(nogil=True, **_PLAIN)(function)))


def inner(function: Function) -> Function:
    """A function that only kernels call. Without a Python wrapper it compiles faster."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, _nrt=False, **_PLAIN)(function))


def inlined(function: Function) -> Function:
    """For a function with few callers. Apart, all that it calls would be optimised once more."""
    return cast(Function, numba.njit(inline="always")(function))


def address_of(function: Callable[..., None], arguments: tuple[Any, ...]) -> int:
    """Compiled by itself, for kernels to call without being compiled again."""
    with _LOCK:
        if function not in _CALLBACKS:
            options = {"error_model": "numpy", "_nrt": False}
            compiled = _cached(CFunc(function, (arguments, numba.void), {}, options))
            compiled.compile()
            _CALLBACKS[function] = compiled
        return int(_CALLBACKS[function].address)


def _cached(compiled: Any) -> Any:
    with _our_cache_folder(), suppress(RuntimeError):  # with no writable folder, each run compiles
        compiled.enable_caching()
    return compiled


@contextmanager
def _our_cache_folder() -> Iterator[None]:
    with _LOCK:
        users, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
        try:
            yield
        finally:
            numba.config.CACHE_DIR = users


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says why the first fit is slow. numba sends this event only for what is not in the cache."""

    has_spoken = False

    def on_start(self, started: Any) -> None:
        if not self.has_spoken and started.data["dispatcher"].__module__.startswith("csdt_lib"):
            self.has_spoken = True
            logging.getLogger("csdt_lib").warning(NOTICE)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
