"""Saved, pickled, exported or refitted, a model decides as `predict` does."""

import pickle
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlalchemy
import sqlglot
from numpy.testing import assert_allclose, assert_array_equal
from postgres import postgres_url  # noqa: F401

from csdt_lib import C50Classifier, InputError, load_model

ONE_OF_EACH_FORM = {"tree", "scorecard", "20 rounds", "c50", "c50 rules", "forest", "one-vs-one"}


def in_duckdb(model, table):
    """From pandas, DuckDB reads NaN as NULL; from Arrow it stays NaN, which is the harder case."""
    columns = {
        name: pa.array(column, from_pandas=column.dtype != np.float64)
        for name, column in table.items()
    }
    with duckdb.connect() as database:
        database.register("my rows", pa.table(columns))
        return database.sql(model.to_sql("duckdb", table="my rows", keep=("order",))).df()


def in_a_database(engine, model, table):
    # pandas would store every category as text, whatever its values are.
    plain = table.astype(dict.fromkeys(table.select_dtypes("category"), object)).infer_objects()
    query = model.to_sql(engine.name, table="my rows", keep=("order",))
    with engine.connect() as database:
        plain.to_sql("my rows", database, index=False, if_exists="replace")
        rows = database.connection.cursor().execute(query).fetchall()
    return pd.DataFrame(rows, columns=["order", "probability", "decision"])


@pytest.fixture(params=["duckdb", "sqlite", "postgresql"])
def run(request):
    if request.param == "duckdb":
        return in_duckdb
    url = "sqlite://" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    return partial(in_a_database, sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool))


def test_the_model_tests_the_columns_that_matter(fitted, case):
    assert set(fitted.model_.columns_used) >= case.must_use
    assert set(fitted.predict(case.table)) == set(case.labels)


@pytest.mark.only_where(holds=lambda name, case, run: run == "duckdb" or name in ONE_OF_EACH_FORM)
def test_sql_decides_as_predict_does(fitted, case, new_rows, run):
    for table in (case.table[:300], new_rows):
        scored = run(fitted, table.assign(order=range(len(table)))).sort_values("order")
        assert_allclose(scored["probability"], fitted.model_.risk(table), rtol=1e-11, atol=1e-15)
        assert scored["decision"].tolist() == fitted.predict(table).tolist()


@pytest.mark.parametrize("dialect", ["snowflake", "bigquery", "spark"])
def test_sql_for_a_warehouse_parses_and_keeps_its_text(dialect):
    levels = ["O'Neil", "back\\slash\\", 'a "b"', "x'); DROP TABLE t; --", "line\nbreak"]
    table = pd.DataFrame({'a "b" `c`': levels * 20})
    model = C50Classifier(grouping=False).fit(table, levels * 20)
    (query,) = sqlglot.parse(model.to_sql(dialect, "my.rows"), dialect)
    assert {each.this for each in query.find_all(sqlglot.exp.Literal)} >= set(levels)
    assert set(table) < {each.name for each in query.find_all(sqlglot.exp.Column)}


def test_a_saved_model_decides_as_predict_does(fitted, new_rows, tmp_path):
    fitted.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert_array_equal(loaded.predict_proba(new_rows), fitted.predict_proba(new_rows))
    assert list(map(repr, loaded.predict(new_rows).tolist())) == list(
        map(repr, fitted.predict(new_rows).tolist())
    )
    assert (loaded.to_json(), loaded.to_text()) == (fitted.to_json(), fitted.to_text())


def test_a_pickled_estimator_decides_as_predict_does(fitted, new_rows):
    expected = fitted.model_.score_rows(new_rows)["decision"]
    copy = pickle.loads(pickle.dumps(fitted))
    assert_array_equal(copy.predict(new_rows), expected)
    assert copy.model_ == fitted.model_


def test_scored_rows_agree_with_predict(fitted, new_rows):
    model, table = fitted.model_, new_rows[::-1]
    scored, chances = model.score_rows(table), fitted.predict_proba(table)
    assert scored.index.equals(table.index)
    assert_allclose(chances.sum(axis=1), 1)
    assert_array_equal(scored["probability"], chances[:, model.positive_index])
    assert_array_equal(scored["decision"], fitted.predict(table))
    decided = scored[scored["expected_saving"] != 0]
    assert_array_equal(decided["expected_saving"] > 0, decided["decision"] == model.positive)


def test_a_dict_is_scored_as_its_row_is(fitted, new_rows):
    model = fitted.model_
    rows = new_rows[280::7][: 25 if model.trees else 2]
    scored = pd.DataFrame(map(model.score_one, rows.to_dict("records")), rows.index)
    pd.testing.assert_frame_equal(scored, model.score_rows(rows).astype(scored.dtypes), rtol=1e-12)


@pytest.mark.only_where(holds=lambda name, case: name in ONE_OF_EACH_FORM)
def test_a_row_is_scored_alike_alone_or_among_many(fitted, new_rows):
    expected = fitted.predict(new_rows)
    picks = np.random.default_rng(0).integers(len(new_rows), size=34_000)
    for rows in (picks, picks[:1], picks[:0]):
        assert_array_equal(fitted.predict(new_rows.iloc[rows]), expected[rows])


@pytest.mark.only_where(holds=lambda name, case: name in ONE_OF_EACH_FORM)
def test_other_types_and_another_column_order_give_the_same_decisions(fitted, case):
    table, expected = case.table, fitted.predict(case.table)
    whole = table.select_dtypes(["integer", "bool"]).columns
    for other in (
        table.astype(dict.fromkeys(whole, float)),
        table.astype(object),
        table.astype("category"),
        pa.table(table).to_pandas(types_mapper=pd.ArrowDtype),
        pa.table(table),
        table.iloc[:, ::-1].assign(extra=1),
        table[list(fitted.model_.columns_needed)],
    ):
        assert_array_equal(fitted.predict(other), expected)


@pytest.mark.only_where(holds=lambda name, case: case.__name__ in ("many_levels", "three_classes"))
def test_one_seed_gives_one_file(fit_case, fitted):
    assert fit_case(n_jobs=3).to_json() == fitted.to_json()


def test_one_seed_gives_one_file_on_any_number_of_threads_when_rows_are_many(make_untuned):
    generator = np.random.default_rng(0)
    values, weights = generator.normal(size=(150_000, 3)), generator.uniform(0.5, 2, 150_000)
    labels = values[:, 0] * values[:, 1] + generator.normal(size=len(values)) > 2
    files = {make_untuned(n_jobs=n).fit(values, labels, weights).to_json() for n in (1, 5)}
    assert len(files) == 1


def test_sql_takes_many_classes_and_one_name_to_keep():
    table = pd.DataFrame({"x": np.arange(130).repeat(3), "id": 7})
    model = C50Classifier().fit(table, table["x"])
    with sqlalchemy.create_engine("sqlite://").connect() as database:
        table.to_sql("t", database)
        scored = pd.read_sql(model.to_sql("sqlite", keep="id"), database)
    assert_array_equal(scored[["id", "decision"]], np.c_[table["id"], model.predict(table)])
    with pytest.raises(InputError, match="its own column 'decision'"):
        model.to_sql(keep=("Decision",))
