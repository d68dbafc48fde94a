import pytest

from csdt_lib.model.rules import Branch
from csdt_lib.report.tree import spacing


@pytest.mark.parametrize(("depth", "expected"), [(8, "shallow"), (15, "deep"), (31, "deepest")])
def test_spacing_follows_the_longest_path_even_on_one_column(depth, expected):
    root = leaf = Branch("x > 1", 1, 0.5, (), 0, 1, 0.5)
    for _ in range(depth):
        root = Branch("x <= 1", 1, 0.5, (leaf, root), 0, 1, 0.5)
    assert spacing(root) == expected
