"""Less time spent collecting garbage, in a process of our own."""

import atexit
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
        collect_seldom()
        gc.enable()


def collect_seldom() -> None:
    """Our work, too, makes many small objects and few cycles. At exit, none needs collecting."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
