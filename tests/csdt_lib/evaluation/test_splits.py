import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from csdt_lib.errors import InputError
from csdt_lib.evaluation.splits import splits_of
from csdt_lib.settings import TrainSettings

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        **dict(zip("xyz", RANDOM.normal(size=(3, 2000)), strict=True)),
        "card": RANDOM.integers(300, size=2000),
        "at": pd.Timestamp("2026-03-01") + pd.to_timedelta(RANDOM.uniform(0, 60, 2000), "D"),
    }
)
LABELS = pd.Series(np.arange(2000) % 50 == 0)
IN_TIME = {"time": "at", "label_delay": "7d"}
AT_RANDOM = ["kfold", "holdout", "subsampling", "leave-one-out", "bootstrap", "bootstrap+"]


def plan(table=TABLE, labels=LABELS, **chosen):
    settings = TrainSettings(data="in", out="out", target="y", costs={"fn": 9, "fp": 1}, **chosen)
    return splits_of(table, labels, settings, True)


@pytest.mark.parametrize(
    ("estimation", "rounds", "held_out"),
    [("kfold", 5, 400), ("holdout", 1, 667), ("subsampling", 20, 667), ("leave-one-out", 2000, 1)],
)
def test_each_method_parts_the_rows_and_keeps_the_class_shares(estimation, rounds, held_out):
    splits = plan(estimation=estimation)
    assert len({split.held_out.tobytes() for split in splits}) == len(splits) == rounds
    for split in map(splits.split, range(min(rounds, 20))):
        assert len(split.held_out) == held_out
        assert LABELS[split.held_out].sum() == pytest.approx(held_out / 50, abs=1)
        assert sorted([*split.training, *split.held_out]) == list(range(2000))


def test_folds_need_not_be_stratified():
    assert len({LABELS[split.held_out].sum() for split in plan(stratify=False)}) > 1


@pytest.mark.parametrize("rounds", [2, 20])
def test_the_bootstrap_holds_out_every_row_and_never_one_that_it_trains_on(rounds):
    splits = list(plan(estimation="bootstrap", rounds=rounds))
    assert len(np.unique(np.concatenate([split.held_out for split in splits]))) == 2000
    for split in splits:
        assert sorted([*split.training, *split.held_out]) == list(range(2000))


def test_a_bootstrap_sample_keeps_the_size_of_each_class():
    for split in plan(estimation="bootstrap", rounds=40):
        assert np.bincount(LABELS[split.training], split.times).tolist() == [1960, 40]
        assert len(split.held_out) / 2000 == pytest.approx(0.368, abs=0.03)


@pytest.mark.parametrize("estimation", AT_RANDOM)
def test_no_card_is_on_both_sides(estimation):
    for training, held_out, _ in plan(estimation=estimation, group="card"):
        assert not set(TABLE.card[training]) & set(TABLE.card[held_out])


def test_copies_of_a_row_stay_together_whatever_their_ids():
    twice = pd.concat([TABLE] * 2, ignore_index=True).reset_index(names="id")
    splits = plan(twice, pd.concat([LABELS] * 2), ignore=["id"])
    assert all(not set(twice.x[training]) & set(twice.x[test]) for training, test, _ in splits)
    assert "2,000" in splits.notes[0]


def test_rows_that_repeat_by_chance_are_dealt_one_by_one():
    splits = plan(TABLE[["x", "y"]] > 0)
    assert ([len(split.held_out) for split in splits], splits.notes) == ([400] * 5, ())


def test_a_time_column_rolls_the_tests_through_the_later_half():
    days = [
        [(TABLE["at"][rows].agg(end) - pd.Timestamp("2026-03-01")).days for end in ("min", "max")]
        for split in plan(**IN_TIME)
        for rows in split[:2]
    ]
    assert days[0::2] == [[0, 27], [0, 32], [0, 37], [0, 42], [0, 47]]
    assert days[1::2] == [[35, 39], [40, 44], [45, 49], [50, 54], [55, 59]]


def test_a_card_leaves_the_test_on_the_morning_after_its_fraud_is_known():
    table = pd.DataFrame({"at": pd.date_range("2026-03-01 12:00", periods=21).repeat(4)})
    table["card"] = np.tile(list("abcd"), 21)
    labels = pd.Series(table.index.isin([1, 5, 4 * 9]))  # b on March 1 and 2, a on March 10
    spans = {"train_span": "7d", "test_span": "7d", "folds": 1}
    ((_, held_out, _),) = plan(table, labels, **IN_TIME, **spans, group="card")
    last_day = table.iloc[held_out].groupby("card")["at"].max().dt.day
    assert last_day.to_dict() == {"a": 17, "c": 21, "d": 21}


def test_seconds_and_zoned_times_split_as_plain_times_do():
    plain = [split.held_out.tolist() for split in plan(**IN_TIME)]
    seconds = (TABLE["at"] - pd.Timestamp(0)).dt.total_seconds()
    for at in (seconds, TABLE["at"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")):
        assert [each.held_out.tolist() for each in plan(TABLE.assign(at=at), **IN_TIME)] == plain


@pytest.mark.parametrize(
    ("at", "cause"),
    [
        ("monday", "must hold dates"),
        (7e9, "Cannot tell"),
        (TABLE["at"].where(TABLE.index > 2), "empty in 3"),
        (TABLE["at"].clip(upper=pd.Timestamp("2026-03-06")), "spans 4 days"),
    ],
)
def test_a_time_column_that_cannot_be_used_is_named(at, cause):
    with pytest.raises(InputError, match=cause):
        plan(TABLE.assign(at=at), **IN_TIME)


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"time": "at"}, "--time needs it"),
        ({"time": "at", "label_delay": 7}, "a number and a unit"),
        ({"label_delay": "7d"}, "needs --time"),
        ({"estimation": "out-of-time"}, "needs --time"),
        ({**IN_TIME, "test_span": "0d"}, "longer than 0"),
        ({"folds": 1}, "2 or more"),
    ],
)
def test_settings_that_disagree_are_refused(chosen, cause):
    with pytest.raises(ValidationError, match=cause):
        plan(**chosen)
