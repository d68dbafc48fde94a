import pandas as pd
import pytest

from csdt_lib.errors import InputError
from csdt_lib.tables.labels import labelled_rows


def label(values, positive=None, target="fraud"):
    return labelled_rows(
        pd.DataFrame({"row": range(len(values)), "fraud": values}), target, positive
    )


def test_unlabelled_rows_are_left_out_and_counted():
    labelled = label(["no", None, "yes", " ", "N/A", "no", "None"])
    assert labelled.features.to_dict("list") == {"row": [0, 2, 5]}
    assert labelled.labels.tolist() == ["no", "yes", "no"]
    assert labelled.labels.index.equals(labelled.features.index)
    assert labelled.unlabelled == 4


@pytest.mark.parametrize(
    ("values", "positive", "expected"),
    [
        ([0.0, 1.0, 0.0, None], None, (1, 0)),
        ([1, 0, 1], None, (0, 1)),
        ([0, 1], None, (1, 0)),
        ([1, 0, 1], "1.0", (1, 0)),
        ([1, 0, 1], "true", (1, 0)),
        ([True, False, True], "1", (True, False)),
        (pd.array([True, False, False, None]), None, (True, False)),
        (["Bad", "good ", "GOOD", "good "], None, ("Bad", "good")),
        (["Bad", "Bad", "good"], " bad", ("Bad", "good")),
        (["yes", "Y", "yes", "no", "0", "no", "FALSE"], None, ("yes", "no")),
        (["F", "N", "N"], None, ("F", "N")),
        (["none", "none", "skimming"], None, ("skimming", "none")),
        (pd.Categorical(["a", "b", "b"], ["a", "b", "unused"]), None, ("a", "b")),
    ],
)
def test_the_classes_are_plain_values(values, positive, expected):
    labelled = label(values, positive)
    assert repr((labelled.positive, labelled.negative)) == repr(expected)
    assert set(labelled.labels) == set(expected)


def test_any_number_of_classes():
    labelled = label(["mild", "None", "Severe", "MILD", "None", "?", "None", "mild"])
    assert labelled.classes == ("None", "Severe", "mild")
    assert (labelled.positive, labelled.negative, labelled.unlabelled) == ("Severe", None, 1)
    assert labelled.labels.tolist() == ["mild", "None", "Severe", "mild", "None", "None", "mild"]
    assert label(list("aabbbccc"), positive="C").positive == "c"


def test_known_classes_fix_the_spelling_and_admit_no_other():
    table = pd.DataFrame({"fraud": ["no", "YES", "no", "pending"]})
    assert labelled_rows(table[:3], "fraud", known=[0, 1]).labels.tolist() == [0, 1, 0]
    with pytest.raises(InputError, match="'pending' on 1 rows, which is not a class"):
        labelled_rows(table, "fraud", known=[0, 1])


def test_the_target_may_differ_in_case():
    assert list(label([0, 0, 1], target="FRAUD").features) == ["row"]


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        ([], {}, "No row has a label"),
        ([None, None], {}, "No row has a label"),
        ([1, 1, None], {}, "only one class, 1"),
        (["a", "b", "c"], {}, "3 classes: 'a'.*Is it the column"),
        (list("abcdefgh"), {}, r"8 classes, with"),
        (list(range(256)) * 2, {}, "256 classes; the limit is 255"),
        (["fraud", "legit"], {}, "equally common"),
        ([0, 1], {"target": "fruad"}, "Did you mean 'fraud'"),
        (["bad", "good"], {"positive": "badd"}, "Did you mean 'bad'"),
    ],
)
def test_each_fault_has_its_message(values, options, cause):
    with pytest.raises(InputError, match=cause):
        label(values, **options)
