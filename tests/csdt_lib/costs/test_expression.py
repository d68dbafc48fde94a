import operator
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from csdt_lib.costs.expression import columns_of, evaluate, parse
from csdt_lib.errors import InputError

ROW = {"a": 3.0, "class": -2.0, "fee (€), net": 0.5, "nº": 7.0, "no": 11.0, "name0": 13.0}
TABLE = pd.DataFrame([ROW])
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def combined(terms):
    """Pairs of an expression and its value, worked out without the parser."""
    forms = {
        "({} + {})": operator.add,
        "({}-{})": operator.sub,
        "({} * {})": operator.mul,
        "min({}, {})": min,
        "max({},{})": max,
        "(-{} + abs({}))": lambda first, second: abs(second) - first,
    }
    return st.builds(
        lambda form, one, two: (form.format(one[0], two[0]), forms[form](one[1], two[1])),
        st.sampled_from(list(forms)),
        terms,
        terms,
    )


names = [(f"`{name}`", value) for name, value in ROW.items()]
names += [(name, value) for name, value in ROW.items() if name.isidentifier()]
leaves = st.sampled_from(names) | st.floats(0, 1e20).map(lambda x: (repr(x), x))


@seeded
@given(st.recursive(leaves, combined, max_leaves=8))
def test_expressions_give_what_arithmetic_gives(example):
    text, value = example
    assert evaluate(text, TABLE).tolist() == [value]


@seeded
@given(st.lists(st.sampled_from([*"a1e.+-*/(),`'[]#\\ \n\0é", "min", "if", "1e999"])).map("".join))
def test_any_text_gives_a_finite_cost_or_a_refusal(text):
    with suppress(InputError):
        assert np.isfinite(evaluate(text, TABLE)).all()


@pytest.mark.parametrize(
    ("text", "value"),
    [("1 + a * 2", 7), ("12 / a / 2", 2), ("a - 1 - 1", 1), ("1.e-1*a", 0.1 * 3), ("a\n+ 1", 4)],
)
def test_precedence_and_spelling(text, value):
    assert evaluate(text, TABLE)[0] == value


def test_a_name_with_a_unit_needs_no_backticks_by_itself():
    assert evaluate("Amount (EUR)", pd.DataFrame({"Amount (EUR)": [5]}))[0] == 5
    assert evaluate("abs (class)", TABLE)[0] == 2


@pytest.mark.parametrize(
    "text",
    [
        *("print(a)", "a.real + 1", "a[0] + 1", "(lambda: 1)()", "'1' + a", "min(a, key=a)"),
        *("a ** 2", "a // 2", "(a > 1)", "1 if a else 2", "min(a)", "abs(a, a)", "min(*a, 1)"),
        *("1,000", "2a", "1j", "a +", "`a", "2 * a # + 5", "1e999", "", "a" * 501),
        *("-" * 499 + "a", "(" * 199 + "a," * 100, "+".join("a" * 250)),
        *(float("nan"), float("inf"), 10**400, None, [1, 2], np.ones(3)),
    ],
    ids=lambda text: str(text)[:20],
)
def test_everything_off_the_whitelist_is_refused(text):
    with pytest.raises(InputError):
        parse(text)


def test_a_lone_name_needs_no_backticks():
    assert columns_of(parse(" amount due ")) == ["amount due"]


def test_a_misspelt_column_gets_a_hint():
    with pytest.raises(InputError, match=r"no column 'Class'.*Did you mean 'class'"):
        evaluate("2 * Class", TABLE)


@pytest.mark.parametrize("cost", ["gap", "max(gap, 0)", "1 / count", "min(1 / count, 9)"])
def test_a_missing_or_infinite_cost_names_its_row(cost):
    table = pd.DataFrame({"gap": [1, None, 1], "count": [1, 0, 1]})
    with pytest.raises(InputError, match="on 1 of 3 rows, first on row 2"):
        evaluate(cost, table)


def test_small_integers_do_not_wrap():
    table = pd.DataFrame({"a": [200], "b": [201]}, dtype=np.uint8)
    assert evaluate("(a - b) * a * b", table)[0] == -40_200
