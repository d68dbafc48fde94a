import pytest


def leaf(risk):
    return {"rows": 10, "value": [1 - risk, risk]}


def split(left, **test):
    return leaf(0.5) | {"split": test | {"left": left}}


@pytest.fixture
def content():
    """A model.json written out, so that a change of format cannot pass unnoticed."""
    nodes = [
        split(1, column="age", cut=30.5, missing=True),
        split(3, column="country", levels=["FR", "l'Île"]),
        split(5, column="shop", cut=1),
        *map(leaf, [0.5, 0.01, 0.002]),
        split(7, column="age", cut=60),
        *map(leaf, [0.25, 0.125]),
    ]
    shop = {"levels": ["a", "b", "c"], "tables": [{"bands": [1, 2, 3], "default_band": 1}]}
    return {
        "format_version": 1,
        "form": "tree",
        "classes": ["ok", "fraud"],
        "positive": "fraud",
        "costs": {"fn": "amount", "fp": 5, "tp": 5},
        "columns": [
            {"name": "age", "kind": "number"},
            {"name": "country", "kind": "text", "levels": ["DE", "FR", "l'Île"]},
            {"name": "shop", "kind": "text", **shop},
        ],
        "trees": [{"nodes": nodes}],
    }
