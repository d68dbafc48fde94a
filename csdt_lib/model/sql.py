"""A model as one SELECT that decides as `predict` does."""

from dataclasses import dataclass

from csdt_lib.costs.costs import Label
from csdt_lib.costs.expression import fold, parse
from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.model.definition import Definition
from csdt_lib.model.parts import Split, Tree
from csdt_lib.model.rules import LevelTable

_TERMS_IN_BRACKETS = 40


@dataclass(frozen=True)
class Dialect:
    number: str  # reads a column as a double, NULL if missing
    code: str  # reads 5411.0 as '5411': one missing cell turns a column of codes into floats
    functions: dict[str, str]
    fence: str = ""  # stops the planner from copying a subquery's terms into each use of them


# Every name is qualified: SQLite reads an unknown bare "name" as a string, without an error.
DIALECTS = {
    "duckdb": Dialect(
        "NULLIF(CAST({} AS DOUBLE), 'NaN')",
        "CASE WHEN TYPEOF({0}) IN ('FLOAT', 'DOUBLE') "
        "THEN REGEXP_REPLACE(CAST({0} AS TEXT), '[.]0$|-?nan', '') ELSE CAST({0} AS TEXT) END",
        {"min": "LEAST", "max": "GREATEST"},
    ),
    "sqlite": Dialect(
        "CAST(NULLIF({}, '') AS REAL)",
        "CASE WHEN TYPEOF({0}) = 'real' AND {0} = ROUND({0}) "
        "THEN CAST({0} AS INTEGER) ELSE {0} END",
        {"min": "MIN", "max": "MAX"},
        " LIMIT -1 OFFSET 0",
    ),
}


def to_sql(model: Definition, dialect: str, table: str, keep: tuple[str, ...]) -> str:
    if dialect not in DIALECTS:
        raise InputError(
            f"SQL is written for {' and '.join(DIALECTS)}, not {dialect!r}."
            + nearest_hint(dialect, DIALECTS)
        )
    writer = _Writer(model, DIALECTS[dialect])
    chances = writer.probabilities()
    decision = writer.decision()
    kept = {f"keep{index}": name for index, name in enumerate(keep)}
    inputs = {alias: f"source.{_name(name)}" for alias, name in kept.items()} | writer.inputs()
    query = _select(inputs or {"one": "1"}, ".".join(map(_name, table.split("."))) + " AS source")
    fence = DIALECTS[dialect].fence
    for step in chances:
        query = _select({"*": "*"} | step, f"(\n{query}{fence}\n) AS step")
    result = {_name(name): alias for alias, name in kept.items()}
    result |= {"probability": f"p{model.positive_index}", "decision": decision}
    return _select(result, f"(\n{query}{fence}\n) AS scored")


class _Writer:
    """Inputs are read once, in the innermost SELECT, under aliases that cannot clash."""

    def __init__(self, model: Definition, dialect: Dialect) -> None:
        self._model, self._dialect = model, dialect
        self._aliases: dict[str, str] = {}
        self._bands = {
            (table.column, table.by): self._band(table) for table in model.level_tables()
        }

    def inputs(self) -> dict[str, str]:
        return {alias: expression for expression, alias in self._aliases.items()}

    def probabilities(self) -> list[dict[str, str]]:
        """Steps that end with a column p0, p1, ... for each class that the decision needs."""
        model = self._model
        wanted = [model.positive_index] if model.is_binary else range(len(model.classes))
        if model.form == "tree":
            return [{f"p{index}": self._cases(model.trees[0], 0, index, "  ") for index in wanted}]
        if model.is_binary:
            log_odds = f"{self._dialect.functions['max']}({self._sum(0)}, -700e0)"
            return [{f"p{model.positive_index}": f"1 / (1 + EXP(-{log_odds}))"}]
        largest = f"{self._dialect.functions['max']}({', '.join(f's{k}' for k in wanted)})"
        return [
            {f"s{k}": self._sum(k) for k in wanted},
            {f"e{k}": f"EXP(s{k} - {largest})" for k in wanted},
            {f"p{k}": f"e{k} / ({' + '.join(f'e{other}' for other in wanted)})" for k in wanted},
        ]

    def decision(self) -> str:
        model, cost = self._model, self._cost
        if model.is_binary:
            p, costs = f"p{model.positive_index}", model.costs
            saving = (
                f"{p} * ({cost(costs.fn)} - {cost(costs.tp)}) "
                f"- (1 - {p}) * ({cost(costs.fp)} - {cost(costs.tn)})"
            )
            flagged, passed = _literal(model.positive), _literal(model.negative)
            return f"CASE {saving} > 0 WHEN TRUE THEN {flagged} WHEN FALSE THEN {passed} END"
        expected = [
            " + ".join(
                f"p{model.classes.index(cell.actual)} * {cost(cell.cost)}"
                for cell in model.costs.cells
                if cell.predicted == label
            )
            for label in model.classes
        ]
        choices = "".join(
            f"\n    WHEN {total} THEN {_literal(label)}"
            for total, label in zip(expected, model.classes, strict=True)
        )
        return f"CASE {self._dialect.functions['min']}({', '.join(expected)}){choices} END"

    def _sum(self, output: int) -> str:
        model = self._model
        terms = [self._cases(tree, 0, 0, "  ") for tree in model.trees if tree.output == output]
        while len(terms) > 1:  # in brackets of a few dozen: parsers refuse a chain of a thousand
            starts = range(0, len(terms), _TERMS_IN_BRACKETS)
            terms = ["(" + "\n  + ".join(terms[k : k + _TERMS_IN_BRACKETS]) + ")" for k in starts]
        total = terms[0] if terms else "0"
        return f"{_double(model.intercept[output])} + {_double(model.scale)} * {total}"

    def _cases(self, tree: Tree, number: int, entry: int, indent: str) -> str:
        """The larger side continues the chain, which keeps nesting within parsers' limits."""
        node, lines = tree.nodes[number], []
        while split := node.split:
            test, nested, rest = self._test(split), split.left, split.left + 1
            if _size(tree, nested) > _size(tree, rest):
                test, nested, rest = f"({test}) IS NOT TRUE", rest, nested
            lines.append(f"WHEN {test} THEN {self._cases(tree, nested, entry, indent + '  ')}")
            node = tree.nodes[rest]
        value = _double(node.value[entry])
        return f"\n{indent}  ".join(["CASE", *lines, f"ELSE {value} END"]) if lines else value

    def _test(self, split: Split) -> str:
        if self._model.column_named[split.column].kind != "text":
            value = self._number(split.column)
        else:
            by_level = split.cut is None
            value = self._alias(
                self._text(split.column) if by_level else self._bands[split.column, split.by]
            )
        tests = [f"{value} <= {_double(split.cut)}"] if split.cut is not None else []
        tests += [f"{value} IN ({', '.join(map(_literal, split.levels))})"] if split.levels else []
        tests += [f"{value} IS NULL"] if split.missing else []
        return " OR ".join(tests) or "FALSE"

    def _band(self, table: LevelTable) -> str:
        text = self._text(table.column)
        choices = "".join(
            f"\n    WHEN {text} IN ({', '.join(map(_literal, levels))}) THEN {band}"
            for band, levels in table.bands.items()
        )
        return (
            f"CASE{choices}\n    ELSE {table.default_band} END"
            if choices
            else str(table.default_band)
        )

    def _cost(self, cost: float | str) -> str:
        def operation(name: str, operands: list[str]) -> str:
            if name.isalpha():
                return f"{self._dialect.functions.get(name, name.upper())}({', '.join(operands)})"
            return f"({f' {name} '.join(operands)})"

        return fold(parse(cost), _double, self._number, operation)

    def _number(self, column: str) -> str:
        return self._alias(self._dialect.number.format(f"source.{_name(column)}"))

    def _text(self, column: str) -> str:
        value = f"source.{_name(column)}"
        if any(level.lstrip("-").isdigit() for level in self._model.column_named[column].levels):
            value = self._dialect.code.format(value)
        return f"NULLIF(TRIM(CAST({value} AS TEXT), ' '), '')"

    def _alias(self, expression: str) -> str:
        return self._aliases.setdefault(expression, f"x{len(self._aliases)}")


def _size(tree: Tree, number: int) -> int:
    split = tree.nodes[number].split
    return 1 + _size(tree, split.left) + _size(tree, split.left + 1) if split else 1


def _select(columns: dict[str, str], source: str) -> str:
    listed = (
        value if value == alias else f"{value} AS {alias}" for alias, value in columns.items()
    )
    return "SELECT\n  " + ",\n  ".join(listed) + f"\nFROM {source}"


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _double(value: float) -> str:
    """With an exponent a literal is a double; without, DuckDB rounds it through DECIMAL."""
    text = repr(float(value))
    text = text if "e" in text else text.removesuffix(".0") + "e0"
    return f"({text})" if text.startswith("-") else text


def _literal(value: Label) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper() if isinstance(value, bool) else repr(value)
