import pytest

from csdt_lib.evaluation.results.rivals import Comparison, Saved
from csdt_lib.report.readability import is_only_the_floor, material_floor, price


def comparison(model=1000, floor=0, black_box=None):
    def saved(money):
        return None if money is None else Saved.model_construct(money_saved=money, margin=123)

    return Comparison(
        model=saved(model),
        no_splits=saved(floor),
        black_box=saved(black_box),
    )


@pytest.mark.parametrize(
    ("black_box", "words"),
    [
        (1300, "costs 300: a black box saves that much more (±120)."),
        (1100, "costs 100: a black box saves that much more, which is within chance (±120)."),
        (1000, "costs nothing: a black box saves the same."),
        (800, "costs nothing: a black box saves 200 less (±120)."),
    ],
)
def test_the_price_is_what_the_black_box_saves_on_top(run, black_box, words):
    result = run[0].evaluation.model_copy(update={"comparison": comparison(black_box=black_box)})
    assert price(run[0].model_copy(update={"evaluation": result})) == f"Readability {words}"


@pytest.mark.parametrize(
    ("floor", "ending", "is_all"),
    [(400, "splits add 600.", False), (900, "splits add 100.", True), (1100, "nothing.", True)],
)
def test_a_material_floor_is_named(floor, ending, is_all):
    assert material_floor(comparison(floor=floor)).endswith(ending)
    assert is_only_the_floor(comparison(floor=floor)) is is_all


@pytest.mark.parametrize(("model", "floor"), [(1000, 99), (1000, -50), (0, 0), (-10, 0)])
def test_a_slight_floor_or_a_loss_needs_no_word(model, floor):
    assert material_floor(comparison(model, floor)) is None
