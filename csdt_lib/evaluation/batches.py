"""Share a study's rounds among tasks. No figure depends on how."""

import math

import numpy as np

from csdt_lib.engine.threads import thread_count
from csdt_lib.evaluation.rounds import Study

MAX_BATCHES = 20
MIN_CELLS_PER_BATCH = 400_000  # below this, starting a task costs about as much as its work
ROOM_FOR_COPIES = 2**30  # bytes; each running round holds a copy of its training rows


def batches_of(study: Study) -> list[list[int]]:
    """The rounds' numbers: a task for each costly round, and one for many cheap ones."""
    rounds = len(study.plan)
    worth_a_task = math.ceil(rounds * study.rows.features.size / MIN_CELLS_PER_BATCH)
    count = min(rounds, worth_a_task, MAX_BATCHES)
    return [batch.tolist() for batch in np.array_split(np.arange(rounds), count)]


def side_by_side(study: Study) -> int:
    """How many batches one machine should run at once. A fit alone leaves cores idle."""
    cores = thread_count(study.settings.n_jobs)
    room = ROOM_FOR_COPIES // int(study.rows.features.memory_usage().sum())
    return max(1, min(2 * cores - 1, room))
