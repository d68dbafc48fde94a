"""Whole commands, each on a server of its own, and flows on a server that is running already."""

import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import CSDT, Command

from csdt.flows.server import prefect_server
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.scoring import ScoreSettings
from speed import by_hand
from speed.races import Race
from speed.shapes import SHAPES, Data

BY_HAND = "Prefect and LightGBM"
EMPTY_FLOW = "from prefect import flow\n\nflow(lambda: None, name='empty')()"
EMPTY_APP = "import typer\n\ntyper.run(lambda: None)"
_SCRATCH = TemporaryDirectory()
HOME = Path(_SCRATCH.name)
DATA, STORE, PICKLE, SCORES = (
    HOME / each for each in ("in.parquet", "store", "lgb", "out.parquet")
)


def start_up() -> Iterator[Race]:
    """The goals are limits: so many times the peer's time at most."""
    helped = Command(HOME, CSDT, "--help")
    peers = {"An empty Typer app": _python("-c", EMPTY_APP, "--help")}
    yield Race("`csdt --help`", helped, peers, 1 / 2, peak=helped.peak, least_turns=5)
    _create_databases()
    data = _written(SHAPES["1,000 rows"]())
    warm, kernels = _train_command(data), HOME / "kernels"
    _afresh(warm)
    scored = Command(HOME, CSDT, "score", STORE, DATA, "--out", SCORES)
    peers = {"Importing scikit-learn and pandas": _python("-c", "import sklearn.tree, pandas")}
    yield Race("`csdt score`, 1,000 rows", scored, peers, 1 / 2, peak=scored.peak, least_turns=5)

    def first_run() -> None:
        shutil.rmtree(kernels, ignore_errors=True)
        _afresh(partial(warm, NUMBA_CACHE_DIR=str(kernels)))

    def later_run_and_empty_flow() -> None:
        _afresh(warm)
        _python("-c", EMPTY_FLOW)()

    peers = {"A later run and an empty flow": later_run_and_empty_flow}
    yield Race("`csdt train`, compiling", first_run, peers, 1, peak=warm.peak, least_turns=3)


def commands(shape: str, data: Data) -> Iterator[Race]:
    _create_databases()
    trained = _train_command(_written(data))
    ours, theirs = partial(_afresh, trained), _python(by_hand.__file__, "train", DATA, PICKLE)
    yield Race("`csdt train`", ours, {BY_HAND: theirs}, peak=trained.peak)
    if shape == "creditcard_ulb":
        peers = {"An empty flow": _python("-c", EMPTY_FLOW)}
        yield Race("`csdt train`", ours, peers, 1 / 3, peak=trained.peak, least_turns=2)
    scored = Command(HOME, CSDT, "score", STORE, DATA, "--out", SCORES)
    peers = {"pandas and LightGBM": _python(by_hand.__file__, "score", PICKLE, DATA, SCORES)}
    yield Race("`csdt score`", scored, peers, peak=scored.peak, least_turns=2)


def flows(_: str, data: Data) -> Iterator[Race]:
    with _running_server():
        from prefect import flow

        from csdt.flows.scoring import score
        from csdt.flows.training import train

        def settings(data: Data) -> TrainSettings:
            return TrainSettings(data=DATA, target=by_hand.TARGET, out=STORE, costs=_costs(data))

        _afresh(partial(train, settings(_written(SHAPES["1,000 rows"]()))))  # loads everything
        ours = partial(_afresh, partial(train, settings(_written(data))))
        yield Race("Training flow", ours, {BY_HAND: partial(by_hand.train, DATA, PICKLE)})
        ours = partial(score, ScoreSettings(model=STORE, data=DATA, out=SCORES))
        peers = {BY_HAND: partial(flow(by_hand.score), PICKLE, DATA, SCORES)}
        yield Race("Scoring flow", ours, peers, least_turns=2)


@contextmanager
def _running_server() -> Iterator[None]:
    os.environ["CSDT_HOME"] = str(HOME / "csdt")
    logging.disable(logging.WARNING)
    with prefect_server():
        yield


@cache
def _create_databases() -> None:
    """Each side's server does so on its first run, which is not what is compared."""
    _python("-c", EMPTY_FLOW)()
    _afresh(_train_command(_written(SHAPES["1,000 rows"]())))


def _afresh(train: partial | Command) -> None:
    """With an empty store, and an empty task cache."""
    for folder in (STORE, HOME / "csdt" / "stages"):
        shutil.rmtree(folder, ignore_errors=True)
    train()


def _written(data: Data) -> Data:
    data.table.assign(**{by_hand.TARGET: data.labels}).to_parquet(DATA)
    return data


def _costs(data: Data) -> dict:
    return {name: getattr(data.costs, name) for name in ("fn", "fp", "tp")} if data.costs else {}


def _train_command(data: Data) -> Command:
    costs = (f"--cost-{name}={cost}" for name, cost in _costs(data).items())
    return Command(HOME, CSDT, "train", DATA, "--target", by_hand.TARGET, "--out", STORE, *costs)


def _python(*words: str | Path) -> Command:
    return Command(HOME, sys.executable, *words)


JOBS = {"commands": commands, "flows": flows}
