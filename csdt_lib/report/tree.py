"""The tree section: how closely its levels must be set to fit a phone."""

from csdt_lib.model.rules import Branch


def spacing(root: Branch) -> str:
    """A class of `style.css`."""
    depth = _depth(root)
    return "deepest" if depth > 16 else "deep" if depth > 8 else "shallow"


def _depth(branch: Branch) -> int:
    return max((1 + _depth(child) for child in branch.children), default=0)
