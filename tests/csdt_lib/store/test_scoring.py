import pandas as pd
import pytest

from csdt_lib import Costs, CostSensitiveTreeClassifier
from csdt_lib.errors import InputError
from csdt_lib.store.scoring import score_file

NEW = "payment_id,BRANCH,amount\n0012,007,900\n0011,010,900\n0013,007,1\n0014,999,2\n"


@pytest.fixture
def run(tmp_path):
    """A run whose model has learnt that branch "007" is all fraud."""
    table = pd.DataFrame({"branch": ["007", "010", "011", "x"] * 500, "amount": 100.0})
    labels = table.branch.eq("007").map({True: "fraud", False: "fine"})
    estimator = CostSensitiveTreeClassifier(costs=Costs(fn="amount", fp=50, tp=50))
    (folder := tmp_path / "run").mkdir()
    estimator.fit(table, labels).save(folder / "model.json")
    (folder / "run.json").write_text("{}")
    return folder


@pytest.fixture
def data(tmp_path):
    (tmp_path / "new.csv").write_text(NEW)
    return tmp_path / "new.csv"


def test_each_row_is_scored_in_order_with_its_id(run, data, tmp_path):
    scored = score_file(run, data, tmp_path / "out.csv")
    out = pd.read_csv(scored.out, dtype={"payment_id": str})
    assert list(out) == ["payment_id", "probability", "decision", "expected_saving", "reason"]
    assert out.payment_id.tolist() == ["0012", "0011", "0013", "0014"]
    assert out.decision.tolist() == ["fraud", "fine", "fine", "fine"]
    assert (scored.rows, scored.alerts, scored.unseen_levels) == (4, 1, {"branch": 1})
    assert scored.expected_saving == pytest.approx(out.expected_saving[0])


def test_a_day_without_rows_gives_a_file_without_rows(run, data, tmp_path):
    pd.read_csv(data).head(0).to_parquet(tmp_path / "none.parquet")
    assert score_file(run, tmp_path / "none.parquet", tmp_path / "out.csv").rows == 0


def test_a_missing_column_is_named(run, data, tmp_path):
    data.write_text("branch,other\nx,1\n")
    with pytest.raises(InputError, match="'amount'"):
        score_file(run, data, tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_neither_the_input_nor_a_run_is_written_to(run, data, tmp_path):
    (tmp_path / "link.csv").symlink_to(data)
    (tmp_path / "shortcut").symlink_to(run)
    for out in (data, tmp_path / "link.csv", run / "new" / "s.csv", tmp_path / "shortcut/s.csv"):
        with pytest.raises(InputError, match="Will not write"):
            score_file(run, data, out)
    assert data.read_text() == NEW
    assert {path.name for path in run.iterdir()} == {"model.json", "run.json"}
