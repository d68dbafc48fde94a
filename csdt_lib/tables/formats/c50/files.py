"""C5.0's files share a stem, and are told apart by their suffixes."""

from pathlib import Path

from csdt_lib.errors import InputError

_SUFFIXES = {".names", ".data", ".test", ".cases"}


def is_c50(path: object) -> bool:
    return isinstance(path, Path) and path.suffix.lower() in _SUFFIXES


def beside(path: Path, suffix: str) -> Path:
    """The file of the same stem, with its suffix in the same letter case."""
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def files_of(path: Path) -> tuple[Path, Path]:
    """The names file, and the file of cases. A `.names` file stands for its `.data`."""
    names = beside(path, ".names")
    cases = beside(path, ".data") if path == names else path
    for each in (cases, names):
        if not each.is_file():
            raise InputError(f"There is no file {each}, and C5.0's format needs it.")
    return names, cases
