"""One model's tests, trees and costs as SQL expressions over its inputs."""

from collections.abc import Callable, Iterator

from csdt_lib.costs.expression import fold, parse
from csdt_lib.model.definition import Definition
from csdt_lib.model.parts import Node, Split, Tree
from csdt_lib.model.rules import LevelTable
from csdt_lib.model.sql.dialects import Dialect, double

_TERMS_IN_BRACKETS = 40

Value = Callable[[Node], float]


class Inputs:
    """Columns are read once, in the innermost SELECT, under aliases that cannot clash."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._aliases: dict[str, str] = {}

    def column(self, name: str) -> str:
        # Qualified, as SQLite reads an unknown bare "name" as a string, without an error.
        return f"source.{self.dialect.identifier(name)}"

    def alias(self, expression: str) -> str:
        return self._aliases.setdefault(expression, f"x{len(self._aliases)}")

    def selected(self) -> dict[str, str]:
        return {alias: expression for expression, alias in self._aliases.items()}


class TreeWriter:
    def __init__(self, model: Definition, inputs: Inputs) -> None:
        self._model, self._inputs, self._dialect = model, inputs, inputs.dialect
        self._tables = {(each.column, each.by): each for each in model.level_tables()}
        self._read: dict[tuple[str, bool, str | None], str] = {}

    def leaf_value(self, tree: Tree, value: Value) -> str:
        if self._model.mixes:
            return added(list(self._mixed_terms(tree, 0, value, [])))
        sizes = [1] * len(tree.nodes)
        for number, node in reversed(list(enumerate(tree.nodes))):
            sizes[number] += sum(sizes[node.split.left : node.split.left + 2]) if node.split else 0
        return self._cases(tree, sizes, 0, value, "  ")

    def cost(self, cost: float | str) -> str:
        functions = {"min": self._dialect.least, "max": self._dialect.greatest}

        def operation(name: str, operands: list[str]) -> str:
            if name.isalpha():
                return f"{functions.get(name, name.upper())}({', '.join(operands)})"
            return f"({f' {name} '.join(operands)})"

        return fold(
            parse(cost), double, lambda name: self._inputs.alias(self._number(name)), operation
        )

    def _cases(self, tree: Tree, sizes: list[int], number: int, value: Value, indent: str) -> str:
        """The larger side continues the chain, which keeps nesting within parsers' limits."""
        node, lines = tree.nodes[number], []
        while split := node.split:
            test, nested, rest = self._test(split), split.left, split.left + 1
            if sizes[nested] > sizes[rest]:
                test, nested, rest = f"NOT COALESCE({test}, FALSE)", rest, nested
            then = self._cases(tree, sizes, nested, value, indent + "  ")
            lines.append(f"WHEN {test} THEN {then}")
            node = tree.nodes[rest]
        last = double(value(node))
        return f"\n{indent}  ".join(["CASE", *lines, f"ELSE {last} END"]) if lines else last

    def _mixed_terms(
        self, tree: Tree, number: int, value: Value, parts: list[str]
    ) -> Iterator[str]:
        """Each leaf's value, times the part of the row that reaches it."""
        children, chain = tree.children(number), tree.chain(number)
        if not children:
            yield " * ".join([*parts, double(value(tree.nodes[number]))])
            return
        unknown, tests = f"{self._input(chain[0])} IS NULL", list(map(self._test, chain))
        for branch, (child, share) in enumerate(zip(children, tree.shares(children), strict=True)):
            # Lists of levels never overlap, but a value below one cut is below the later ones too.
            earlier = [] if chain[0].levels and branch < len(chain) else tests[:branch]
            cases = [f"WHEN {unknown} THEN {double(share)}", *(f"WHEN {t} THEN 0" for t in earlier)]
            cases += [f"WHEN {tests[branch]} THEN 1 ELSE 0" if branch < len(chain) else "ELSE 1"]
            part = f"CAST(CASE {' '.join(cases)} END AS {self._dialect.double})"
            yield from self._mixed_terms(tree, child, value, [*parts, part])

    def _test(self, split: Split) -> str:
        value = self._input(split)
        tests = [f"{value} <= {double(split.cut)}"] if split.cut is not None else []
        tests += [f"{value} IN ({self._listed(split.levels)})"] if split.levels else []
        tests += [f"{value} IS NULL"] if split.missing else []
        return " OR ".join(tests) or "FALSE"

    def _input(self, split: Split) -> str:
        key = split.column, split.cut is None, split.by
        if key not in self._read:
            if self._model.column_named[split.column].kind != "text":
                read = self._number(split.column)
            elif split.cut is None:
                read = self._text(split.column)
            else:
                read = self._band(self._tables[split.column, split.by])
            self._read[key] = self._inputs.alias(read)
        return self._read[key]

    def _band(self, table: LevelTable) -> str:
        text, default = self._text(table.column), table.default_band
        choices = "".join(
            f"\n    WHEN {text} IN ({self._listed(levels)}) THEN {band}"
            for band, levels in table.bands.items()
        )
        return f"CASE{choices}\n    ELSE {default} END" if choices else str(default)

    def _number(self, name: str) -> str:
        column = self._model.column_named.get(name)
        template = self._dialect.flag if column and column.kind == "flag" else self._dialect.number
        return template.format(self._inputs.column(name))

    def _text(self, name: str) -> str:
        dialect, levels = self._dialect, self._model.column_named[name].levels
        is_code = dialect.code and any(level.lstrip("-").isdigit() for level in levels)
        text = (dialect.code if is_code else dialect.text).format(self._inputs.column(name))
        text = dialect.trimmed.format(text)
        if self._model.mixes:
            return f"CASE WHEN {text} IN ({self._listed(levels)}) THEN {text} END"
        return f"NULLIF({text}, '')"

    def _listed(self, levels: tuple[str, ...]) -> str:
        return ", ".join(map(self._dialect.literal, levels))


def added(terms: list[str]) -> str:
    """In brackets of a few dozen: parsers refuse a chain of a thousand."""
    while len(terms) > 1:
        starts = range(0, len(terms), _TERMS_IN_BRACKETS)
        terms = ["(" + "\n  + ".join(terms[k : k + _TERMS_IN_BRACKETS]) + ")" for k in starts]
    return terms[0] if terms else "0e0"
