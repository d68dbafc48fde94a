"""A scoring run under its contract. It needs no Prefect, so that `csdt score` starts quickly."""

from csdt.data_contracts.checking import Watch
from csdt.data_contracts.contract import load_contract
from csdt.tasks.home import scratch_folders
from csdt_lib.scoring.columns import deciding_columns
from csdt_lib.scoring.outputs import Scored
from csdt_lib.scoring.run import Scoring
from csdt_lib.scoring.shards import Mapper, one_by_one
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.store.layout import CONTRACT
from csdt_lib.store.live import find_model


def score_data(
    settings: ScoreSettings, password: str | None = None, mapper: Mapper = one_by_one
) -> Scored:
    model = find_model(settings.model)
    with scratch_folders() as scratch:
        scoring = Scoring(settings, model, scratch, password)
        if not model.with_name(CONTRACT).is_file():
            return scoring.run({}, None, mapper)
        contract = load_contract(model.with_name(CONTRACT))
        watch = Watch(contract, {*scoring.raw_columns, *deciding_columns(scoring.model)})
        return scoring.run(contract.columns, watch, mapper)
