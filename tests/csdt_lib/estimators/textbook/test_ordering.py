import numpy as np
import pandas as pd
import pytest

from csdt_lib import C50Classifier, ClassicTreeClassifier, read_table

GRADES = ["none", "low", "fair", "high", "top"]


def graded(cells, ordered=True):
    return pd.DataFrame({"grade": pd.Categorical(cells, GRADES, ordered)})


@pytest.mark.parametrize(
    "tree",
    [
        C50Classifier(),
        C50Classifier(exact=True),
        ClassicTreeClassifier(criterion="cart"),
        ClassicTreeClassifier(criterion="chaid"),
        ClassicTreeClassifier(criterion="quest"),
    ],
)
def test_every_branch_takes_a_run_of_neighbouring_levels(tree):
    cells = np.repeat(GRADES, [90, 30, 30, 40, 60])
    labels = np.isin(cells, ["low", "top"])
    assert tree.fit(graded(cells), labels).predict(graded(cells)).tolist() == labels.tolist()
    assert tree.n_leaves_ >= 4  # low cannot join top, nor none fair
    assert tree.fit(graded(cells, ordered=False), labels).n_leaves_ == 2


def test_a_level_that_a_node_has_not_met_goes_with_its_neighbours():
    table = graded(["low"] * 20 + ["high"] * 60 + GRADES * 60).assign(x=[0] * 80 + [1] * 300)
    labels = np.repeat([0, 1, 2], [20, 60, 300])
    tree = C50Classifier().fit(table, labels)
    assert tree.predict(graded(["none", "top"]).assign(x=0)).tolist() == [0, 1]


def test_a_names_file_gives_the_order(tmp_path):
    (tmp_path / "a.names").write_text("y.\ngrade: [ordered] none, low, fair, high, top.\ny: a, b.")
    (tmp_path / "a.data").write_text("top,a\n?,b\nlow,b\n")
    column = read_table(tmp_path / "a.data")["grade"]
    assert (column.cat.ordered, column.cat.codes.tolist()) == (True, [4, -1, 1])
