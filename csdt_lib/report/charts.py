"""The geometry of a line chart. The macro `line_chart` in `parts.html` draws it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

Style = Literal["primary", "secondary", "ceiling", "floor"]
MAX_GAPS = 7


@dataclass(frozen=True)
class Axis:
    """It runs from its first tick to its last, and the ticks are evenly spaced on the page.

    So ticks of 1, 2, 4, 8 make a scale that doubles.
    """

    title: str
    ticks: Sequence[float]
    write: Callable[[float], str]

    def place(self, values: Sequence[float], start: float, end: float) -> list[float]:
        stops = np.linspace(start, end, len(self.ticks))
        return [round(float(place), 1) for place in np.interp(values, self.ticks, stops)]

    def marks(self, start: float, end: float) -> list[tuple[float, str]]:
        places = self.place(self.ticks, start, end)
        return list(zip(places, map(self.write, self.ticks), strict=True))


@dataclass(frozen=True)
class Line:
    """`x` rises, and `y` stays within its axis."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Style
    marked: bool = False  # with a dot at each point


@dataclass(frozen=True)
class LineChart:
    title: str
    x: Axis
    y: Axis
    lines: Sequence[Line]

    # About a phone's width, so that the labels are never scaled below reading size.
    width: ClassVar = 400
    height: ClassVar = 300
    left: ClassVar = 58
    right: ClassVar = 380
    top: ClassVar = 10
    bottom: ClassVar = 254

    def points(self, line: Line) -> str:
        """The line as an SVG point list."""
        return " ".join(f"{x:g},{y:g}" for x, y in self.corners(line))

    def corners(self, line: Line) -> list[tuple[float, float]]:
        """The line's points on the page, cut where it leaves the x axis."""
        first, last = max(line.x[0], self.x.ticks[0]), min(line.x[-1], self.x.ticks[-1])
        shown = [first, *(x for x in line.x if first < x < last), last]
        across = self.x.place(shown, self.left, self.right)
        down = self.y.place(np.interp(shown, line.x, line.y).tolist(), self.bottom, self.top)
        return list(zip(across, down, strict=True))


def round_ticks(low: float, high: float) -> list[float]:
    """A few evenly spaced, round values that cover the range.

    >>> round_ticks(-0.03, 0.73), round_ticks(0, 0)
    ([-0.2, 0.0, 0.2, 0.4, 0.6, 0.8], [0.0, 0.2])
    """
    least = (high - low or 1) / MAX_GAPS
    power = 10.0 ** math.floor(math.log10(least))
    gap = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    first = math.floor(low / gap)
    last = max(math.ceil(high / gap), first + 1)
    return [float(f"{count * gap:.6g}") for count in range(first, last + 1)]
