"""Share a study's rounds among tasks. No figure depends on how."""

import math
from typing import NamedTuple

import joblib
import numpy as np

from csdt_lib.engine.threads import thread_count
from csdt_lib.evaluation.rounds import Study

MAX_BATCHES = 20
MIN_CELLS_PER_BATCH = 400_000  # below this, starting a task costs about as much as its work
ROOM_FOR_COPIES = 2**30  # bytes; each running round holds a copy of its training rows
MAX_AT_ONCE = 6  # each takes a process, with some 300 MB of libraries


class Sharing(NamedTuple):
    at_once: int  # tasks on this machine
    threads: int | None  # for each


def batches_of(study: Study) -> list[list[int]]:
    """The rounds' numbers: a task for each costly round, and one for many cheap ones."""
    rounds = len(study.plan)
    worth_a_task = math.ceil(rounds * study.rows.features.size / MIN_CELLS_PER_BATCH)
    is_cheap = study.settings.model == "tree" and not study.settings.taught
    count = min(rounds, worth_a_task if is_cheap else rounds, MAX_BATCHES)
    return [batch.tolist() for batch in np.array_split(np.arange(rounds), count)]


def side_by_side(study: Study, n_tasks: int) -> Sharing:
    """One fit leaves cores idle, so several run at once, if memory has room for their rows."""
    settings = study.settings
    if settings.dask:
        return Sharing(1, settings.n_jobs)
    cores = min(thread_count(settings.n_jobs), joblib.cpu_count())  # which knows of containers
    room = ROOM_FOR_COPIES // int(study.rows.features.memory_usage().sum())
    at_once = max(1, min(cores, room, n_tasks, MAX_AT_ONCE))
    return Sharing(at_once, cores // at_once)
