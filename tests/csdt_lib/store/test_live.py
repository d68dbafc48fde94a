import getpass
from datetime import UTC, datetime

import pytest

from csdt_lib.errors import InputError
from csdt_lib.store.history import read_history
from csdt_lib.store.listing import standings
from csdt_lib.store.live import find_model, live_run, promote, roll_back


def test_the_run_promoted_last_is_live(store, add):
    runs = [add("b"), add("a"), add("c", "refused"), add("d", "awaiting approval")]
    assert live_run(store) == runs[1]


def test_a_store_without_a_live_model_says_why(store, add):
    add("a", "refused")
    with pytest.raises(InputError, match=r"no live model.*It was refused"):
        find_model(store)


def test_a_model_is_found_by_store_run_or_file(store, add):
    model = add("a") / "model.json"
    assert {find_model(place) for place in (store, model.parent, model)} == {model}
    with pytest.raises(InputError, match="no model at"):
        find_model(store / "runs")


def test_a_changed_model_neither_scores_nor_goes_live(store, add):
    for name in "ab":
        (add(name) / "model.json").write_text("other")
    for act in (find_model, roll_back, lambda store: promote(store, "a")):
        with pytest.raises(InputError, match="has been changed"):
            act(store)


def test_each_rollback_goes_one_further_back(store, add):
    for name in "abc":
        add(name)
    assert [roll_back(store), roll_back(store)] == ["b", "a"]
    with pytest.raises(InputError, match="no earlier"):
        roll_back(store)
    add("d")
    assert roll_back(store) == "a"


def test_approval_needs_no_reason_and_overruling_does(store, add):
    add("waiting", "awaiting approval"), add("bad", "refused")
    assert promote(store, "wait") == live_run(store).name == "waiting"
    with pytest.raises(InputError, match="--why"):
        promote(store, "bad")
    promote(store, "bad", why="The column was retired.")
    last = read_history(store).entries[-1]
    assert (last.run, last.why) == ("bad", "The column was retired.")
    assert last.by.startswith(getpass.getuser())
    with pytest.raises(InputError, match="Did you mean 'waiting'"):
        promote(store, "waitng")


def test_the_history_says_which_model_was_live_on_a_date_and_why(store, add):
    times = [datetime.now(UTC)]
    for act in (lambda: add("a"), lambda: add("b"), lambda: roll_back(store, "Too many alerts.")):
        act()
        times.append(datetime.now(UTC))
    history = read_history(store)
    assert [history.live(time) for time in times] == [None, "a", "b", "a"]
    then, now = list(standings(history, times[2])), list(standings(history))
    assert [line.split("%")[1].strip() for line in then[1:3]] == ["replaced", "live"]
    assert [line.split("%")[1].strip() for line in now[1:3]] == ["live", "rolled back"]
    assert now[-1].endswith("Too many alerts.")
