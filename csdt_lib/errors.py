"""The one error that users can mend themselves."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data or settings. The message names the cause; trying again cannot help."""


def nearest_hint(name: object, known: Iterable[object]) -> str:
    """A sentence that suggests the known name nearest to a misspelt one, or nothing."""
    spellings = {str(candidate).casefold(): candidate for candidate in known}
    nearest = get_close_matches(str(name).casefold(), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""


def require_columns(wanted: Iterable[object], present: Collection[object], role: str) -> None:
    """Raise unless every wanted column is present; `role` says who asks, as in "the costs"."""
    for name in wanted:
        if name not in present:
            raise InputError(
                f"The table has no column {name!r}, named by {role}.{nearest_hint(name, present)}"
            )
