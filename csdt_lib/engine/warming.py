"""Compile the grower, which takes half of all the compiling, in a process of its own."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from csdt_lib.engine.binning import Binner
from csdt_lib.engine.compiling import is_compiled
from csdt_lib.engine.criteria import entropy, left_sum, newton
from csdt_lib.engine.features import Binned, NumberFeature
from csdt_lib.engine.forest import leaves_of
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.links import logistic, softplus
from csdt_lib.engine.routing import Routes
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.engine.threads import SERIAL
from csdt_lib.engine.tree_sum import Targets, TreeSum


@contextmanager
def compiling_ahead() -> Iterator[Callable[[], None]]:
    """After an install, start it now. What this yields compiles other kernels, then waits for it.

    If the process fails, the first fit compiles the grower itself.
    """
    if is_compiled():
        yield lambda: None
        return

    def finish() -> None:
        values = np.full(2, 0.5)
        bins = Binner([values[:1]]).bin_all([values], len(values), SERIAL)
        leaves_of(Routes.leaf(), bins)
        TreeSum(Binned([], bins), Targets(values, logistic(values), softplus(values)))
        process.wait()

    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield finish
        finally:
            process.kill()


def _grow_stumps() -> None:
    bins = np.ones((2, 1), np.uint8)
    layout = Binned([NumberFeature("x", np.zeros(1))], bins).layout
    for criterion in (entropy, newton, left_sum):
        Grower(layout, SplitRules(criterion, 1.0), 2, 2).grow(bins, np.ones((len(bins), 2)))


if __name__ == "__main__":
    _grow_stumps()
