"""Arithmetic on columns, parsed through a whitelist of syntax and never run as code."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from numbers import Real
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError, require_columns
from csdt_lib.tables.columns import Floats, numbers
from csdt_lib.tables.limits import MAX_EXPRESSION_LENGTH

MAX_DEPTH = 64  # of nested steps, well within the limit on recursion
T = TypeVar("T")

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    # SQLite has no quotient by zero, so an infinite one must not vanish inside `min`.
    "/": lambda top, bottom: np.where(bottom == 0, np.nan, np.divide(top, bottom)),
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
}
_NAME = re.compile(r"`(?P<quoted>[^`]+)`|(?<![\w.])(?P<bare>[^\W\d]\w*+)(?!\s*\()")
_BARE_NAME = r"(?!(?:abs|min|max) *\()[^\W\d][^-+*/(),`]*(?: \([^()`]*\))?"  # as in Amount (EUR)
_SYNTAX = (
    "Use numbers, column names, + - * /, brackets, min, max and abs. "
    "Put a name that has spaces or signs in backticks and, in a shell, single quotes: "
    "'2 * `Amount (EUR)`'."
)


@dataclass(frozen=True)
class Operation:
    name: str
    operands: tuple["Term", ...]


Term = float | str | Operation  # a number, a column's name, or arithmetic on terms


def parse(cost: object) -> Term:
    """
    >>> parse("2 * `amount due`")
    Operation(name='*', operands=(2.0, 'amount due'))
    """
    if isinstance(cost, str):
        return _parse_text(cost.strip())
    if isinstance(cost, (float, int, Real)):  # the first two are much quicker to check
        return _finite(cost)
    raise InputError(
        f"A cost is a number or arithmetic on columns, not {type(cost).__name__}. "
        "For a cost per row, put it in the table and name that column."
    )


def fold(
    term: Term,
    number: Callable[[float], T],
    column: Callable[[str], T],
    operation: Callable[[str, list[T]], T],
) -> T:
    """Translate a term from the leaves up."""
    if isinstance(term, Operation):
        operands = [fold(operand, number, column, operation) for operand in term.operands]
        return operation(term.name, operands)
    return column(term) if isinstance(term, str) else number(term)


def columns_of(term: Term) -> list[str]:
    return fold(term, lambda _: [], lambda name: [name], lambda _, parts: sum(parts, []))  # noqa: RUF017


def evaluate(cost: float | str, table: pd.DataFrame) -> Floats:
    """The cost of every row; a constant takes no memory."""
    term = parse(cost)
    require_columns(columns_of(term), table.columns, f"the cost {cost!r}")
    with np.errstate(all="ignore"):
        values = fold(
            term,
            np.asarray,
            lambda name: numbers(table[name]).astype(np.float64, copy=False),
            _apply,
        )
    if not np.isfinite(values).all():
        raise _not_finite(cost, table, np.broadcast_to(values, len(table)))
    return np.broadcast_to(values, len(table))


def evaluate_one(term: Term, row: Mapping[str, Any]) -> float:
    """The cost of one row of plain numbers. It may not be finite."""
    if not isinstance(term, Operation):  # the usual case, which needs no NumPy
        return float(row[term]) if isinstance(term, str) else term
    with np.errstate(all="ignore"):
        return float(fold(term, float, lambda name: float(row[name]), _apply))


def _apply(name: str, operands: list[Any]) -> Any:
    return _ARITHMETIC[name](*operands)


def _not_finite(cost: float | str, table: pd.DataFrame, values: Floats) -> InputError:
    """A batch or a selection of a file's rows keeps their numbers in its index."""
    if not len(table):
        return InputError(f"The cost {cost!r} has no finite value.")
    is_missing = np.logical_or.reduce(
        [np.isnan(numbers(table[name])) for name in columns_of(parse(cost))]
    )
    fault, faulty = (
        ("missing", is_missing) if is_missing.any() else ("infinite", ~np.isfinite(values))
    )
    first = int(faulty.argmax())
    row = table.index[first] if table.index.dtype.kind in "iu" else first
    return InputError(
        f"The cost {cost!r} is {fault} on {faulty.sum():,} of {len(table):,} rows, first on "
        f"row {row + 1} below the header. No decision can be priced without it."
    )


def _finite(number: Any) -> float:
    try:
        if math.isfinite(number):
            return float(number)
    except OverflowError:
        pass
    raise InputError("A cost must be a finite number.")


@lru_cache(maxsize=256)
def _parse_text(text: str) -> Term:
    if not text or len(text) > MAX_EXPRESSION_LENGTH:
        raise InputError(
            f"A cost is written in 1 to {MAX_EXPRESSION_LENGTH} characters, not {len(text)}."
        )
    if re.fullmatch(_BARE_NAME, text):
        return text
    try:
        term = _term(*_syntax_tree(text))
        too_deep = _depth(term) > MAX_DEPTH
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"Cannot read the cost {text!r}. {_SYNTAX}") from error
    if too_deep:
        raise InputError(f"A cost has at most {MAX_DEPTH} steps in a row. Make it a column.")
    return term


def _syntax_tree(text: str) -> tuple[ast.expr, dict[str, str]]:
    """Names reach Python as stand-ins, as it would refuse `class` and respell `nº` as `no`."""
    names: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        names[alias := f"name{len(names)}"] = match["quoted"] or match["bare"]
        return f" {alias} "

    source = " ".join(_NAME.sub(stand_in, text).split())
    if not re.fullmatch(r"[-+*/(),.\w ]+", source, re.ASCII):
        raise SyntaxError
    return ast.parse(source, mode="eval").body, names


def _depth(term: Term) -> int:
    return fold(term, lambda _: 0, lambda _: 0, lambda _, depths: 1 + max(depths))


def _term(node: ast.expr, names: dict[str, str]) -> Term:
    match node:
        case ast.Constant(value=int() | float() as value):
            return _finite(value)
        case ast.Name(id=alias) if alias in names:
            return names[alias]
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _term(operand, names)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return Operation("-", (0.0, _term(operand, names)))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return Operation(_OPERATORS[type(op)], (_term(left, names), _term(right, names)))
        case ast.Call(func=ast.Name(id="abs"), args=[operand], keywords=[]):
            return Operation("abs", (_term(operand, names),))
        case ast.Call(func=ast.Name(id="min" | "max" as name), args=[_, _, *_], keywords=[]):
            terms = [_term(operand, names) for operand in node.args]
            return reduce(lambda first, second: Operation(name, (first, second)), terms)
    raise SyntaxError
