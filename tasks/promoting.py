"""The stage that judges a new model against the live one. It is never cached."""

from collections.abc import Iterator
from pathlib import Path

from csdt.data_contracts.checking import first_breach
from csdt.data_contracts.contract import load_contract
from csdt.tasks.examples import Examples
from csdt.tasks.gathering import Tonight
from csdt.tasks.stage import stage
from csdt_lib.model.model import load_model
from csdt_lib.promotion.deciding import decide
from csdt_lib.promotion.sides import Challenger, Champion
from csdt_lib.run_record import RunRecord
from csdt_lib.scoring.profile import Profile
from csdt_lib.settings import TrainSettings
from csdt_lib.store.layout import CONTRACT, MODEL, ORIGIN, PROFILE


@stage("Judge against the live model")
def judge(
    record: RunRecord, tonight: Tonight, examples: Examples, trained: Path, settled: TrainSettings
) -> tuple[RunRecord, dict[str, str]]:
    """The record with its verdict, and the files that later trials and scoring will need."""
    model, rows = load_model(trained / MODEL), examples.load()
    challenger = Challenger.of(model, settled, rows, tonight.withheld(), tonight.digests)
    champion = Champion.of(settled.out)
    failed = [*record.objections, *(_breaches(champion, challenger) if champion else ())]
    verdict = decide(challenger, champion, record.evaluation, failed)

    profile = Profile.of(model, settled, rows.features, tonight.facts.spellings)
    files = {ORIGIN: challenger.origin.model_dump_json(), PROFILE: profile.model_dump_json()}
    notes = (*tonight.facts.notes, *record.notes)
    return record.model_copy(update={"promotion": verdict, "notes": notes}), files


def _breaches(champion: Champion, challenger: Challenger) -> Iterator[str]:
    """Tonight's rows passed a contract inferred from themselves. The live model's knows better."""
    contract, ignored = load_contract(champion.run / CONTRACT), challenger.settings.ignore
    still_used = [name for name in champion.origin.columns if name not in ignored]
    checked = [*still_used, *champion.model.costs.columns]
    samples = filter(len, [challenger.learnt, challenger.withheld])
    if terms := first_breach(contract, checked, (champion.renamed(s.features) for s in samples)):
        yield f"The data breaks the live model's contract, which expects that {terms}."
