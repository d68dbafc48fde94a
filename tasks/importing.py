"""Heavy imports, for a process of our own."""

import gc
from collections.abc import Iterable
from importlib import import_module


def import_quickly(modules: Iterable[str]) -> None:
    """Imports make many objects and little garbage; collecting takes a quarter of their time."""
    gc.disable()
    try:
        for module in modules:
            import_module(module)
    finally:
        gc.freeze()
        gc.set_threshold(50_000)  # a fit, too, makes many small objects and no cycles
        gc.enable()
