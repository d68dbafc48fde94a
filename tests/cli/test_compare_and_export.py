import duckdb
import pandas as pd
import pytest

from csdt_lib import C50Classifier, Costs
from csdt_lib.evaluation.rounds import Study


@pytest.fixture
def compare(csdt, settings):
    flags = "--target is_fraud --cost-fn amount --cost-fp 5 --cost-tp 5 --folds 3 --no-reduce"
    return lambda *more: csdt("compare", settings.data, *flags.split(), *more)


def test_compare_ranks_methods_by_their_savings_on_the_same_folds(
    server, compare, settings, payments, tmp_path
):
    methods = ["tree max_leaves=2", "c50 rules min-records=5", "tree"]
    flags = (word for method in methods for word in ("--model", method))
    code, out, _ = compare(*flags, "--out", tmp_path / "ranks.csv")
    ranks = pd.read_csv(tmp_path / "ranks.csv", index_col="method")
    assert code == 0
    assert sorted(ranks.index) == sorted(methods)
    assert ranks["savings"].is_monotonic_decreasing
    assert ranks["splits"]["tree max_leaves=2"] == 1

    costs, labels, paid = Costs(fn="amount", fp=5, tp=5), payments.pop("is_fraud"), 0
    model = C50Classifier(costs, rules=True, min_records=5, ignore=["payment_id", "card_id"])
    for learnt, tested, _ in Study.of(payments, labels, settings, 1).plan:
        flagged = model.fit(payments.iloc[learnt], labels[learnt]).predict(payments.iloc[tested])
        paid += costs.per_row(payments).take(tested).incurred(labels[tested], flagged).sum()
    assert ranks["cost"][methods[1]] == pytest.approx(paid / len(payments))
    assert f"{ranks['savings'][methods[1]]:.3f}" in out


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ("c5", "Did you mean 'c50'"),
        ("c50 trails=3", "Did you mean 'trials'"),
        ("cart trials=3", "applies when the model is c50"),
        ("chaid splits=binary", "With chaid, splits"),
    ],
)
def test_a_senseless_method_is_refused_before_the_server_starts(compare, method, cause):
    code, out, error = compare("--model", "tree", "--model", method)
    assert (code, out) == (1, "")
    assert cause in error


def test_export_writes_each_form_and_overwrites_nothing(csdt, payments, tmp_path):
    labels, file = payments.pop("is_fraud"), tmp_path / "model.json"
    model = C50Classifier(Costs(fn="amount", fp=5), ignore=["payment_id"]).fit(payments, labels)
    model.save(file)
    assert csdt("export", file)[1] == model.to_text() + "\n"
    query = csdt("export", file, "--table", "payments", "--keep", "payment_id")[1]
    assert duckdb.sql(query).df()["decision"].tolist() == model.predict(payments).tolist()
    assert csdt("export", file, "--format", "graphviz", "--out", tmp_path / "a.dot")[0] == 0
    assert (tmp_path / "a.dot").read_text() == model.to_graphviz()
    assert "exists already" in csdt("export", file, "--out", file)[2]
    assert "Did you mean 'postgresql'" in csdt("export", file, "--dialect", "postgre")[2]
