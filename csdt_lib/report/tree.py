"""The tree section: its leaves' numbers, and how closely it must be set to fit a phone."""

from csdt_lib.model.rules import Branch, Rule


def places(leaves: list[Rule]) -> dict[int, int]:
    """The position of each leaf's rule, by its node."""
    return {leaf.node: place for place, leaf in enumerate(leaves)}


def spacing(root: Branch) -> str:
    """A class of `style.css`."""
    depth = _depth(root)
    return "deepest" if depth > 16 else "deep" if depth > 8 else "shallow"


def _depth(branch: Branch) -> int:
    return max((1 + _depth(child) for child in branch.children), default=0)
