"""How the report writes numbers. An undefined figure is a word, never 0."""

from collections.abc import Callable
from functools import wraps

UNDEFINED = "undefined"
_SIZES = {10**9: "bn", 10**6: "M", 10**3: "k"}


def _figure(write: Callable[[float], str]) -> Callable[[float | None], str]:
    @wraps(write)
    def written(value: float | None) -> str:
        return UNDEFINED if value is None else write(value).replace("-", "\N{MINUS SIGN}")

    return written


@_figure
def number(value: float) -> str:
    """A count of rows, which weights or the bootstrap can make fractional.

    >>> number(284807), number(12.34)
    ('284,807', '12.3')
    """
    return f"{value:z,.1f}".removesuffix(".0") if abs(value) < 100 else f"{value:,.0f}"


@_figure
def money(value: float) -> str:
    """Costs carry no currency, and cents matter only in small sums.

    >>> money(43210.55), money(12.5), money(12)
    ('43,211', '12.50', '12')
    """
    return f"{value:z,.2f}".removesuffix(".00") if abs(value) < 1000 else f"{value:,.0f}"


@_figure
def percent(share: float) -> str:
    """Only none reads as 0%, and only all as 100%.

    >>> [percent(share) for share in (0, 1e-9, 0.00173, 0.5, 0.99999, 1)]
    ['0%', '<0.001%', '0.17%', '50.0%', '>99.9%', '100%']
    """
    if share in (0, 1):
        return f"{share:z.0%}"
    if 0 < share < 0.00001:
        return "<0.001%"
    if 0.999 < share < 1:
        return ">99.9%"
    decimals = 1 + (abs(share) < 0.01) + (abs(share) < 0.001)
    return f"{share:z,.{decimals}%}"


@_figure
def round_percent(share: float) -> str:
    """A share that was chosen rather than measured, such as a tick of an axis.

    >>> round_percent(0.002), round_percent(0.25)
    ('0.2%', '25%')
    """
    return f"{100 * share:g}%"


@_figure
def decimal(value: float) -> str:
    return f"{value:z.3f}"


def points(value: float) -> str:
    """A scorecard's points, which always carry their sign."""
    return ("+" if value > 0 else "") + number(value)


def counted(count: float, singular: str, plural: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "leaf", "leaves"), counted(1200, "row")
    ('1 leaf', '1,200 rows')
    """
    return f"{number(count)} {singular if count == 1 else plural or singular + 's'}"


def span(interval: tuple[float, float] | None, write: Callable[[float], str] = percent) -> str:
    """An interval's two ends.

    >>> span((0.25, 0.5)), span((-20, 1500), money)
    ('25.0% to 50.0%', '\N{MINUS SIGN}20 to 1,500')
    """
    return UNDEFINED if interval is None else " to ".join(map(write, interval))


@_figure
def brief(value: float) -> str:
    """For an axis.

    >>> brief(250), brief(2500), brief(4e6)
    ('250', '2.5k', '4M')
    """
    size, suffix = next((each for each in _SIZES.items() if abs(value) >= each[0]), (1, ""))
    return f"{value / size:zg}{suffix}"


@_figure
def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


FILTERS: dict[str, Callable[..., str]] = {
    write.__name__: write
    for write in (number, money, percent, round_percent, decimal, points, counted, span, p_value)
}
