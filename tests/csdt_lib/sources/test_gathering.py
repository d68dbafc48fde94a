import pandas as pd
import pytest
from nights import FEATURES, START, day, nightly, raw_payments, write_days

from csdt_lib.errors import InputError
from csdt_lib.sources.files import files_of, not_outside
from csdt_lib.sources.gathering import Night, gather
from csdt_lib.sources.plan import Plan
from csdt_lib.tables.columns import kind_of
from csdt_lib.tables.mapped import map_table, save_columns

DAY = pd.Timedelta(days=1)


@pytest.fixture
def payments():
    return raw_payments(days=12, per_day=100)


@pytest.fixture
def days(payments, tmp_path):
    return write_days(payments, tmp_path / "days")


def gathered(data, live_until=None, **changes):
    settings = nightly(data, "store", **{"as_of": day(10)} | changes)
    night = Night.of(settings, live_until)
    labels = files_of(settings.labels) if settings.labels else []
    return gather(files_of(data), labels, Plan.of(settings), night)


def between(payments, first, end):
    return payments[payments.time.between(START + first * DAY, START + end * DAY, "left")]


def test_the_window_ends_one_label_delay_before_the_runs_date(days, payments):
    rows = gathered(days, window="3d").rows
    assert rows.payment_id.tolist() == between(payments, 5, 8).payment_id.tolist()


def test_a_file_a_folder_and_a_glob_of_csv_give_the_same_rows(days, payments, tmp_path):
    payments.to_parquet(tmp_path / "all.parquet")
    (days / "_SUCCESS").touch()
    texts = write_days(payments, tmp_path / "texts", ".csv") / "2026-*.csv"
    first, *others = (
        gathered(data, window="3d", features=FEATURES).rows.astype({"card_id": str})
        for data in (tmp_path / "all.parquet", days, texts)
    )
    for other in others:
        pd.testing.assert_frame_equal(first, other, check_dtype=False, check_exact=True)


def test_features_at_the_start_of_a_window_see_the_days_before_it(days):
    short, long = (gathered(days, window=span, features=FEATURES).rows for span in ("1d", "8d"))
    assert short.to_numpy().tolist() == long.tail(len(short)).to_numpy().tolist()


def test_rows_come_in_order_of_time(payments, tmp_path):
    payments.sample(frac=1, random_state=0).to_parquet(tmp_path / "shuffled.parquet")
    assert gathered(tmp_path / "shuffled.parquet").rows.time.is_monotonic_increasing


def test_days_begin_in_the_stated_zone(payments, tmp_path):
    payments.assign(time=payments.time.dt.tz_localize("UTC")).to_parquet(tmp_path / "utc.parquet")
    rows = gathered(tmp_path / "utc.parquet", window="3d", timezone="Asia/Tokyo").rows
    assert rows.payment_id.tolist() == between(payments, 5 - 9 / 24, 8 - 9 / 24).payment_id.tolist()


def test_parquet_files_far_from_the_window_are_not_read(days):
    period = Plan.of(nightly(days, "store")).window(day(8), "1d")
    assert [file.stem for file in not_outside(files_of(days), "TIME", period)] == [
        str(day(number)) for number in range(3, 8)
    ]


def test_only_chargebacks_known_by_the_date_count(payments, tmp_path):
    payments.drop(columns="is_fraud").assign(stopped=payments.payment_id == 4).to_csv(
        tmp_path / "payments.csv", index=False
    )
    reports = [(1, 3, 1), (2, 10, 1), (3, 3, 1), (3, 5, 0), (4, 3, 1), (5, 3, 1), (5, 11, 0)]
    pd.DataFrame(
        [(payment, day(when), verdict) for payment, when, verdict in reports],
        columns=["Payment_ID", "reported", "is_fraud"],
    ).to_csv(tmp_path / "chargebacks.csv", index=False)
    joined = {"labels": tmp_path / "chargebacks.csv", "label_id": "payment_id"}
    rows = gathered(
        tmp_path / "payments.csv", **joined, label_time="reported", blocked="stopped"
    ).rows
    assert rows.is_fraud.head(6).tolist() == [0, 1, 0, 0, pd.NA, 1]
    assert (rows.is_fraud.sum(), "stopped" in rows) == (2, False)


def test_dates_written_as_numbers_are_dates_and_a_blank_verdict_is_a_fraud(payments, tmp_path):
    numbered = payments.assign(time=payments.time.dt.strftime("%Y%m%d").astype(int))
    numbered.to_csv(tmp_path / "payments.csv", index=False)
    (labels := tmp_path / "labels.csv").write_text(
        "payment_id,on,is_fraud\n1,20260104,\n2,20260104,1\n3,20260111,1\n"
    )
    rows = gathered(
        tmp_path / "payments.csv", labels=labels, label_id="payment_id", label_time="on"
    ).rows
    assert rows.payment_id.tolist() == between(payments, 0, 8).payment_id.tolist()
    assert rows.payment_id[rows.is_fraud == 1].tolist() == [1, 2]


def test_numbers_that_may_be_a_spreadsheets_dates_or_seconds_are_refused(payments, tmp_path):
    payments.assign(time=46_023 + payments.index // 100).to_parquet(tmp_path / "serial.parquet")
    with pytest.raises(InputError, match="--as-time"):
        gathered(tmp_path / "serial.parquet")
    assert len(gathered(tmp_path / "serial.parquet", as_time=["time"]).rows) == 800


def test_the_newest_rows_are_withheld_only_if_the_live_model_has_not_seen_them(days, payments):
    newest = between(payments, 0, 8).time.max()
    assert gathered(days).withheld.empty
    assert gathered(days, live_until=newest).withheld.empty
    night = gathered(days, live_until=newest - DAY, trial="2d")
    assert night.rows.time.max() <= newest - 2 * DAY < night.withheld.time.min()
    assert gathered(days, trial_from=night.trial_from).rows.equals(night.rows)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file, rows: file.write_bytes(b""), "01-08.parquet: The file is empty"),
        (
            lambda file, rows: rows.drop(columns="risk").to_parquet(file),
            "01-08.parquet has lost the column 'risk'",
        ),
        (lambda file, rows: rows.drop(columns="time").to_parquet(file), "01-08.*no column 'time'"),
    ],
)
def test_a_bad_daily_file_is_named(days, spoil, message):
    file = days / f"{day(7)}.parquet"
    spoil(file, pd.read_parquet(file))
    with pytest.raises(InputError, match=message):
        gathered(days)


def test_an_ignored_column_may_be_lost_unless_a_feature_reads_it(days):
    file = days / f"{day(7)}.parquet"
    pd.read_parquet(file).drop(columns="terminal_id").to_parquet(file)
    assert gathered(days).rows.terminal_id.isna().any()
    with pytest.raises(InputError, match="lost the column 'terminal_id'"):
        gathered(days, features=FEATURES)


def test_columns_that_begin_part_way_are_missing_before_and_keep_their_kinds(days, tmp_path):
    file = days / f"{day(7)}.parquet"
    last = pd.read_parquet(file).assign(is_new=True, shop="a", visits=3)
    last.to_parquet(file)
    rows = gathered(days).rows
    save_columns(tmp_path / "table", (rows[name] for name in rows))
    begun = map_table(tmp_path / "table")[["is_new", "shop", "visits"]]
    assert [kind_of(begun[name]) for name in begun] == ["flag", "text", "number"]
    assert begun.count().tolist() == begun.tail(len(last)).count().tolist() == [len(last)] * 3


def test_an_empty_window_is_named(days):
    with pytest.raises(InputError, match=r"No row .* from 2026-02-05 .* before 2026-02-08"):
        gathered(days, as_of=day(40), window="3d")
