"""An awkward table goes from a file through admission and a model, and is scored from another."""

import numpy as np
import pandas as pd
import pytest

from csdt.data_contracts.admission import admit
from csdt.data_contracts.roles import Roles
from csdt.tasks.examples import Source
from csdt.tasks.scoring_job import score_data
from csdt_lib import CostSensitiveTreeClassifier
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.tables.labels import labelled_rows
from csdt_lib.tables.reading import read_described

SHOP = 'select, "from": é'
LEVELS = ["a, b", "O'Neil", 'the "best"', "crème", "None", ""]
WAYS = {
    "same.csv": lambda table, path: table.to_csv(path, index=False),
    "floats.csv": lambda table, path: table.astype({"x1": float}).to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252"
    ),
    "arrow.parquet": lambda table, path: (
        table.convert_dtypes(dtype_backend="pyarrow").iloc[:, ::-1].to_parquet(path)
    ),
    "categories.parquet": lambda table, path: table.astype(
        {SHOP: pd.CategoricalDtype([*LEVELS, "new", "absent"]), "x1": "Float64"}
    ).to_parquet(path),
}


@pytest.fixture(scope="module")
def rows():
    """Each of four columns alone makes a row positive: a level, a hair, a step of 1, a gap."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            SHOP: random.choice(LEVELS, 1500),
            "tiny": random.choice([1e-9, 2e-9], 1500, p=[0.9, 0.1]),
            "x1": 2**30 + random.binomial(1, 0.1, 1500),
            "x10": random.choice([7, np.nan], 1500, p=[0.9, 0.1]),
        }
    )
    is_odd = [table[SHOP] == "None", table.tiny > 1.5e-9, table.x1 > 2**30, table.x10.isna()]
    return table.assign(label=np.where(np.any(is_odd, axis=0), "bad", "good"))


@pytest.fixture(scope="module")
def model(rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    rows.to_csv(folder / "rows.csv", index=False)
    table, spelt = read_described(folder / "rows.csv")
    contract = admit(table, Roles(target="label"), spelt=spelt).contract
    labelled = labelled_rows(table, "label")
    CostSensitiveTreeClassifier().fit(labelled.features, labelled.labels).save(
        folder / "model.json"
    )
    (folder / "contract.json").write_bytes(contract.to_json().encode())
    return folder / "model.json"


@pytest.mark.parametrize("way", WAYS)
def test_every_form_of_the_rows_gets_their_labels(rows, model, tmp_path, way):
    new = rows[rows.label == "good"].head(1).assign(**{SHOP: "new"})
    WAYS[way](pd.concat([rows, new], ignore_index=True).drop(columns="label"), tmp_path / way)
    scored = score_data(ScoreSettings(model=model, data=tmp_path / way, out=tmp_path / "out.csv"))
    scores = pd.read_csv(tmp_path / "out.csv")
    assert scores["decision"][:-1].tolist() == rows["label"].tolist()
    assert scores["reason"].str.contains(SHOP, regex=False).any()
    assert scored.unseen_levels == {SHOP: 1}


def test_a_changed_names_file_is_changed_data(tmp_path):
    (tmp_path / "a.data").write_text("1,yes\n")
    sources = []
    for kind in ("continuous", "ignore"):
        (tmp_path / "a.names").write_text(f"yes, no.\nx: {kind}.")
        sources.append(Source.at(tmp_path / "a.data"))
    assert sources[0].sha256 != sources[1].sha256
