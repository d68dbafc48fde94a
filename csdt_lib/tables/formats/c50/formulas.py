"""Work out the attributes that C5.0 defines by formulas, through a whitelist of syntax."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.tables.limits import MAX_EXPRESSION_LENGTH

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.fmod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "log": np.log,
    "exp": np.exp,
    "int": np.trunc,
}
_IN_PYTHON = {"^": "**", "=": "==", "<>": "!="}
_TOKENS = (
    r'"(?P<text>[^"]*)"|(?P<date>\d{4}[-/]\d\d[-/]\d\d)|(?P<time>\d\d:\d\d:\d\d)'
    r"|(?P<number>\d+\.?\d*|\.\d+)|(?P<sign><>|[<>!]=|[-+*/%^<>=() ]|and\b|or\b|[a-z]{3}(?= ?\())"
)
# Counted so that (day + 1) % 7 + 1 is the day of the week, from 1 for Monday.
_DAY_OF_1970 = 719_469


def computed(name: str, formula: str, columns: Mapping[str, pd.Series], rows: int) -> pd.Series:
    """Numbers, or "t" and "f". The value is unknown wherever an attribute that it reads is."""
    if len(formula) > MAX_EXPRESSION_LENGTH:
        raise InputError(
            f"The formula of {name!r} is longer than the limit of {MAX_EXPRESSION_LENGTH}."
        )
    try:
        source, operands = _translated(formula, columns)
        with np.errstate(all="ignore"):
            result = np.broadcast_to(_value(ast.parse(source, mode="eval").body, operands), rows)
        unknown = ~np.isfinite(result)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise InputError(
            f"Cannot work out the formula of {name!r}. It may use the attributes above it, "
            f"numbers, quoted values, + - * / % ^, comparisons, and, or, {', '.join(_FUNCTIONS)}."
        ) from error
    for operand in operands.values():
        unknown = unknown | pd.isna(operand)
    return pd.Series(np.where(result, "t", "f") if result.dtype == bool else result).mask(unknown)


def as_count(column: pd.Series, type_: str) -> pd.Series:
    """In formulas a date is a number of days, and a timestamp a number of minutes."""
    if type_ not in ("date", "timestamp"):
        return column
    minutes = (column - pd.Timestamp(0)) / pd.Timedelta(minutes=1)
    return minutes / 1440 + _DAY_OF_1970 if type_ == "date" else minutes.round()


def _translated(formula: str, columns: Mapping[str, pd.Series]) -> tuple[str, dict[str, Any]]:
    """Python's spelling of the formula, with a stand-in for each attribute and constant."""
    names = sorted((name for name in columns if name in formula), key=len, reverse=True)
    tokens = re.compile(rf"(?P<name>{'|'.join(map(re.escape, names)) or '(?!)'})(?!\w)|{_TOKENS}")
    source, operands, position = [], dict[str, Any](), 0
    while position < len(formula):
        if not (token := tokens.match(formula, position)):
            raise SyntaxError
        position = token.end()
        if token["sign"]:
            source.append(_IN_PYTHON.get(token[0], token[0]))
        else:
            source.append(stand_in := f"operand{len(operands)}")
            operands[stand_in] = _operand(token, columns)
    return " ".join(source).strip(), operands


def _operand(token: re.Match[str], columns: Mapping[str, pd.Series]) -> Any:
    if token["name"]:
        return columns[token["name"]].to_numpy()
    if token["date"]:
        return as_count(pd.Series(pd.Timestamp(token["date"])), "date").iloc[0]
    if token["time"]:
        return pd.Timedelta(token["time"]).total_seconds()
    return float(token["number"]) if token["number"] else np.array(token["text"], object)


def _value(node: ast.expr, operands: dict[str, Any]) -> Any:
    match node:
        case ast.Name(id=name) if name in operands:
            return operands[name]
        case ast.Call(func=ast.Name(id=name), args=[only], keywords=[]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_quantity(only, operands))
        case ast.UnaryOp(op=op, operand=only) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_quantity(only, operands))
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as op], comparators=[right]):
            return _OPERATORS[type(op)](_value(left, operands), _value(right, operands))
        case (
            ast.BinOp(left=left, op=op, right=right)
            | ast.Compare(left=left, ops=[op], comparators=[right])
        ) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_quantity(left, operands), _quantity(right, operands))
        case ast.BoolOp(op=op, values=values):
            return reduce(_OPERATORS[type(op)], (_truth(each, operands) for each in values))
    raise SyntaxError


def _quantity(node: ast.expr, operands: dict[str, Any]) -> Any:
    if (value := np.asarray(_value(node, operands))).dtype.kind != "f":
        raise TypeError
    return value


def _truth(node: ast.expr, operands: dict[str, Any]) -> Any:
    value = np.asarray(_value(node, operands))
    if value.dtype.kind == "f":
        raise TypeError
    return value if value.dtype == bool else value == "t"
