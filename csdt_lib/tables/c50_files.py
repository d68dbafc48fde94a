"""C5.0's files share a stem, and are told apart by their suffixes."""

from pathlib import Path

_SUFFIXES = {".names", ".data", ".test", ".cases"}


def is_c50(path: object) -> bool:
    return isinstance(path, Path) and path.suffix.lower() in _SUFFIXES


def beside(path: Path, suffix: str) -> Path:
    """The file of the same stem, with its suffix in the same letter case."""
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)
