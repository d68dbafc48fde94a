"""The usual ways to write "missing", "true" and "false", in lower case."""

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "(null)", "\\n"}
    | {"none", "nil", "missing", "?", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
)
TRUE = frozenset({"true", "yes", "y", "1"})
FALSE = frozenset({"false", "no", "n", "0"})  # not "f", which may stand for fraud


def folded(text: object) -> str:
    """What is left of a name or label once letter case and surrounding spaces are set aside."""
    return str(text).strip().casefold()
