"""The geometry of a line chart. The macro `line_chart` in `parts.html` draws it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from csdt_lib.report.formats import round_percent

Style = Literal["primary", "secondary", "steps", "ceiling", "floor"]
MAX_GAPS = 7
SLACK = 0.02  # of a gap; rounding that overshoots a tick by less earns no further one


@dataclass(frozen=True)
class Axis:
    """It runs from its first tick to its last, and the ticks are evenly spaced on the page.

    So ticks of 1, 2, 4, 8 make a scale that doubles. `is_log` also spaces the values between them.
    """

    title: str
    ticks: Sequence[float]
    write: Callable[[float], str]
    is_log: bool = False

    @classmethod
    def covering(cls, title: str, values: Sequence[float], write: Callable[[float], str]) -> "Axis":
        """With 0 on it."""
        return cls(title, round_ticks(min(0, *values), max(0, *values)), write)

    @classmethod
    def of_shares(cls, title: str, top: float = 1) -> "Axis":
        return cls(title, np.linspace(0, top, 6).tolist(), round_percent)

    @classmethod
    def of_risks(cls, title: str, is_rare: bool) -> "Axis":
        return (
            cls(title, (1e-4, 1e-3, 0.01, 0.1, 1), round_percent, True)
            if is_rare
            else cls.of_shares(title)
        )

    def place(self, values: Sequence[float], start: float, end: float) -> list[float]:
        stops = np.linspace(start, end, len(self.ticks))
        scale = np.log if self.is_log else np.asarray
        within = np.clip(values, self.ticks[0], self.ticks[-1])
        places = np.interp(scale(within), scale(self.ticks), stops)
        return list(places.round(1).tolist())

    def marks(self, start: float, end: float) -> list[tuple[float, str]]:
        places = self.place(self.ticks, start, end)
        return list(zip(places, map(self.write, self.ticks), strict=True))


@dataclass(frozen=True)
class Line:
    """`x` never falls, and `y` stays within its axis."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Style
    marked: bool = False  # with a dot at each point
    ranges: Sequence[tuple[float, float]] = ()  # a whisker at each point


class Callout(NamedTuple):
    x: float
    y: float
    text: str


@dataclass(frozen=True)
class LineChart:
    title: str
    x: Axis
    y: Axis
    lines: Sequence[Line]
    note: str = ""
    callout: Callout | None = None

    # About a phone's width, so that the labels are never scaled below reading size.
    width: ClassVar = 400
    height: ClassVar = 270
    left: ClassVar = 58
    right: ClassVar = 380
    top: ClassVar = 16
    bottom: ClassVar = 224

    def points(self, line: Line) -> str:
        """The line as an SVG point list."""
        return " ".join(f"{x:g},{y:g}" for x, y in self.corners(line))

    def corners(self, line: Line) -> list[tuple[float, float]]:
        """The line's points on the page, cut where it leaves the x axis."""
        first, last = self.x.ticks[0], self.x.ticks[-1]
        cuts = [
            (x, np.interp(x, line.x, line.y)) for x in (first, last) if line.x[0] < x < line.x[-1]
        ]
        kept = [(x, y) for x, y in zip(line.x, line.y, strict=True) if first <= x <= last]
        return self._spots(sorted(kept + cuts, key=lambda point: point[0]))

    def whiskers(self, line: Line) -> str:
        """The line's ranges as an SVG path."""
        ends = (
            (self.spot(x, low), self.spot(x, high))
            for x, (low, high) in zip(line.x, line.ranges, strict=True)
        )
        return "".join(f"M{x:g} {low:g}V{high:g}" for (x, low), (_, high) in ends)

    def spot(self, x: float, y: float) -> tuple[float, float]:
        return self._spots([(x, y)])[0]

    def _spots(self, points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
        across = self.x.place([x for x, _ in points], self.left, self.right)
        up = self.y.place([y for _, y in points], self.bottom, self.top)
        return list(zip(across, up, strict=True))


def round_ticks(low: float, high: float) -> list[float]:
    """A few evenly spaced, round values that cover the range.

    >>> round_ticks(-0.03, 0.73), round_ticks(0, 0)
    ([-0.2, 0.0, 0.2, 0.4, 0.6, 0.8], [0.0, 0.2])
    """
    least = (high - low or 1) / MAX_GAPS
    power = 10.0 ** math.floor(math.log10(least))
    gap = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    first = math.floor(low / gap + SLACK)
    last = max(math.ceil(high / gap - SLACK), first + 1)
    return [float(f"{count * gap:.6g}") for count in range(first, last + 1)]
