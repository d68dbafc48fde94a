"""The one way that kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.misc.appdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# numba notices a change to a kernel's own file only, not to its callees' files.
_ENGINE_HASH = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
).hexdigest()[:16]
_CACHE = Path(numba.config.CACHE_DIR or user_cache_dir("csdt")) / "kernels" / _ENGINE_HASH


def kernel(function: Function) -> Function:
    """Compile on first call and keep the result on disk.

    Kernels release the GIL and run on our own threads: numba's `parallel=True` aborts the
    process when two tasks call it at once.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    users_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        compiled.enable_caching()
    except RuntimeError:
        pass  # no folder is writable, so every process compiles
    finally:
        numba.config.CACHE_DIR = users_cache
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """A function that only kernels call. Without a Python wrapper it compiles faster."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))
