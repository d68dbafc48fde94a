"""How good a split is, from the summed statistics on its two sides.

An impurity is a function of those sums, and a split gains what it takes from its node's. Kernels
call it by address, so one compiled grower serves every criterion, wherever that is defined.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from csdt_lib.engine.compiling import address_of, inner
from csdt_lib.engine.elementary import x_log_x
from csdt_lib.tables.columns import Floats

_ARGUMENTS = numba.float64[:, ::1], numba.int64, numba.float64, numba.float64[::1]


@dataclass(frozen=True)
class Impurity:
    """Decorates `function(sums, count, ridge, out)`, which fills `out[k]` from `sums[:, k]`.

    The statistics of classes are the weight, then that of each class after the first.
    """

    function: Callable[[Floats, int, float, Floats], None]
    of_classes: bool = True  # so that 0 means a pure node

    @property
    def address(self) -> int:
        return address_of(self.function, _ARGUMENTS)


@Impurity
def entropy(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    """In nats, summed over the rows."""
    first_class(sums, count, out)
    for k in range(count):
        out[k] = x_log_x(sums[0, k]) - x_log_x(out[k])
    for stat in range(1, len(sums)):
        for k in range(count):
            out[k] -= x_log_x(sums[stat, k])


@Impurity
def gini(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    first_class(sums, count, out)
    for k in range(count):
        out[k] *= out[k]
    for stat in range(1, len(sums)):
        for k in range(count):
            out[k] += sums[stat, k] * sums[stat, k]
    for k in range(count):
        out[k] = sums[0, k] - out[k] / sums[0, k] if sums[0, k] > 0 else 0.0


@partial(Impurity, of_classes=False)
def newton(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    """The loss after Newton's step, from the second derivative and the gradient."""
    for k in range(count):
        out[k] = -0.5 * sums[1, k] * sums[1, k] / (sums[0, k] + ridge)


@partial(Impurity, of_classes=False)
def left_sum(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    """The one response is what a row loses by going left. The left sides are the first half."""
    for k in range(count):
        out[k] = sums[1, k] if k < count // 2 else 0.0


@inner
def split_gains(
    criterion: int, ridge: float, sides: Floats, total: Floats, count: int, gains: Floats
) -> None:
    """Fill `gains[k]` for the first `count` candidates, whose left sums are `sides[:, k]`.

    Both arrays need room for the right sides and the whole node too: `2 * count + 1` in all.
    """
    for stat in range(len(total)):
        left, right, whole = sides[stat], sides[stat, count:], total[stat]
        for k in range(count):
            right[k] = whole - left[k]
        right[count] = whole
    measure(criterion, sides, 2 * count + 1, ridge, gains)
    right = gains[count:]
    whole = right[count]
    for k in range(count):
        gains[k] = whole - gains[k] - right[k]


@intrinsic  # type: ignore[untyped-decorator]
def measure(_: Any, address: Any, sums: Any, count: Any, ridge: Any, out: Any) -> Any:
    """Call the impurity at this address."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments[1:]])
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return numba.void(numba.int64, *_ARGUMENTS), emit


@inner
def first_class(sums: Floats, count: int, out: Floats) -> None:
    """Its weight is what the other classes leave."""
    for k in range(count):
        out[k] = sums[0, k]
    for stat in range(1, len(sums)):
        for k in range(count):
            out[k] -= sums[stat, k]
