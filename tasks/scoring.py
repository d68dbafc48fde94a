"""The one stage of scoring. It is never cached: the live model may have changed."""

from pathlib import Path

from csdt.tasks.stage import stage
from csdt_lib.store.scoring import Scored, score_file


@stage("Score")
def score(model: Path, data: Path, out: Path) -> Scored:
    return score_file(model, data, out)
