"""The stages of scoring. They are never cached: the live model may have changed."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd
from prefect.futures import PrefectFuture

from csdt.tasks.gathering import password_of
from csdt.tasks.home import scratch_folders
from csdt.tasks.scoring_job import score_data
from csdt.tasks.stage import stage, uncached_task
from csdt_lib.scoring.outputs import Scored
from csdt_lib.scoring.shards import Answered, Job, one_by_one
from csdt_lib.settings.scoring import ScoreSettings

SHARDS_UNDER_WAY = 32


@stage("Score")
def score(settings: ScoreSettings) -> Scored:
    return score_data(settings, password_of(settings), in_shards if settings.dask else one_by_one)


def in_shards(job: Job, batches: Iterable[pd.DataFrame]) -> Answered:
    """Hand each batch to the task runner as a file, and keep only so many waiting."""
    under_way: deque[tuple[Path, PrefectFuture[Path]]] = deque()

    def oldest() -> tuple[pd.DataFrame, pd.DataFrame]:
        shard, future = under_way.popleft()
        answer = future.result()
        return _take(shard), _take(answer)

    with scratch_folders() as scratch:
        folder = scratch()
        for number, rows in enumerate(batches):
            rows.to_parquet(shard := folder / f"{number}.parquet")
            under_way.append((shard, score_shard.submit(replace(job), shard)))
            if len(under_way) == SHARDS_UNDER_WAY:
                yield oldest()
        while under_way:
            yield oldest()


@uncached_task
def score_shard(job: Job, shard: Path) -> Path:
    job.answer(pd.read_parquet(shard)).to_parquet(answer := shard.with_suffix(".answer"))
    return answer


def _take(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path)
    path.unlink()
    return table
