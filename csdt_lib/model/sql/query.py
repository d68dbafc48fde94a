"""The steps from a row's columns to its probabilities and its decision, as nested SELECTs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from csdt_lib.errors import InputError
from csdt_lib.model.definition import TIE_BREAK, Definition, Member
from csdt_lib.model.parts import Node, Tree, Voting
from csdt_lib.model.sql.dialects import Dialect, dialect_named, double
from csdt_lib.model.sql.trees import Inputs, TreeWriter, added

_MOST_ARGUMENTS = 100
_LEAST_EXPONENT = "-700e0"  # PostgreSQL's EXP refuses to underflow


def to_sql(model: Definition, dialect_name: str, table: str, keep: Sequence[str]) -> str:
    dialect = dialect_named(dialect_name)
    steps, keep = _Steps(dialect), (keep,) if isinstance(keep, str) else keep
    if clash := {"probability", "decision"} & {name.lower() for name in keep}:
        raise InputError(f"The query makes its own column {clash.pop()!r}, so cannot keep one.")
    result = {
        dialect.identifier(name): steps.inputs.alias(steps.inputs.column(name)) for name in keep
    }
    writer = _Writer(model, steps)
    chances = writer.chances(only_risk=model.is_binary)
    result["probability"] = chances[model.positive_index]
    result["decision"] = writer.decision(chances, list(map(dialect.literal, model.classes)))
    query = ".".join(map(dialect.identifier, table.split("."))) + " AS source"
    for columns in steps.in_order():
        query = f"(\n{_select(columns, query)}{dialect.fence}\n) AS step"
    return _select(result, query)


class _Steps:
    """Named values. Each is worked out in the first SELECT after all those that it uses."""

    def __init__(self, dialect: Dialect) -> None:
        self.inputs = Inputs(dialect)
        self._steps: dict[int, dict[str, str]] = defaultdict(lambda: {"*": "*"})
        self._step_of: dict[str, int] = {}
        self._numbers = count()

    def name(self, expression: str, after: Sequence[str] = ()) -> str:
        name = f"v{next(self._numbers)}"
        step = self._step_of[name] = max((self._step_of.get(e, -1) + 1 for e in after), default=0)
        self._steps[step][name] = f"CAST({expression} AS {self.inputs.dialect.double})"
        return name

    def in_order(self) -> list[dict[str, str]]:
        return [
            self.inputs.selected() or {"one": "1"},
            *map(self._steps.__getitem__, sorted(self._steps)),
        ]


class _Writer:
    """Mirrors `Scorer`. Lists of names have one entry for each class."""

    def __init__(self, model: Definition, steps: _Steps) -> None:
        self._model, self._steps, self._name = model, steps, steps.name
        self._trees, self._dialect = TreeWriter(model, steps.inputs), steps.inputs.dialect
        self._classes = range(len(model.classes))

    def chances(self, only_risk: bool = False) -> list[str]:
        model = self._model
        if model.members:
            sums = self._sums_of_members()
            return self._linked(sums) if model.intercept else self._in_proportion(sums)
        if model.voting:
            return self._voted(model.voting)
        if model.form == "tree":
            wanted = [model.positive_index] if only_risk else self._classes
            return [self._sum(model.trees, k) if k in wanted else "" for k in self._classes]
        if model.form == "forest":
            return self._in_proportion([self._sum(model.trees, k) for k in self._classes])
        return self._linked([self._sum(model.trees, k) for k in range(len(model.intercept))])

    def decision(self, chances: list[str], answers: list[str]) -> str:
        model, cost = self._model, self._trees.cost
        if model.is_binary:
            p, costs, flag = chances[model.positive_index], model.costs, model.positive_index
            test = (
                f"{p} * ({cost(costs.fn)} - {cost(costs.tp)}) "
                f"- (1 - {p}) * ({cost(costs.fp)} - {cost(costs.tn)}) > 0"
                if model.threshold is None
                else f"{p} >= {double(model.threshold)}"
            )
            flagged, passed = answers[flag], answers[1 - flag]
            return f"CASE {test} WHEN TRUE THEN {flagged} WHEN FALSE THEN {passed} END"
        terms: dict[object, list[str]] = {label: [] for label in model.classes}
        for cell in model.costs.cells:
            terms[cell.predicted] += [
                f"{chances[model.classes.index(cell.actual)]} * {cost(cell.cost)}"
            ]
        totals = [" + ".join(each) for each in terms.values()]
        choices = (
            f"\n    WHEN {t} THEN {answer}" for t, answer in zip(totals, answers, strict=True)
        )
        return f"CASE {_over(self._dialect.least, totals)}{''.join(choices)} END"

    def _sum(self, trees: Sequence[Tree], output: int) -> str:
        def term(tree: Tree) -> str:
            return self._trees.leaf_value(tree, lambda node: node.value[output - tree.output])

        adding = (each for each in trees if 0 <= output - each.output < len(each.nodes[0].value))
        return self._name(added(list(map(term, adding))))

    def _linked(self, sums: list[str]) -> list[str]:
        model, greatest = self._model, self._dialect.greatest
        scores = [
            self._name(f"{double(base)} + {double(model.scale)} * {total}", sums)
            for base, total in zip(model.intercept, sums, strict=True)
        ]
        if len(scores) == 1:
            bounded = f"{self._dialect.least}(-({_LEAST_EXPONENT}), {scores[0]})"
            risk = self._name(f"1 / (1 + EXP(-{greatest}({bounded}, {_LEAST_EXPONENT})))", scores)
            return [self._name(f"1 - {risk}", [risk]), risk][:: 1 if model.positive_index else -1]
        top = _over(greatest, scores)
        return self._in_proportion(
            [self._name(f"EXP({greatest}({s} - {top}, {_LEAST_EXPONENT}))", scores) for s in scores]
        )

    def _in_proportion(self, sums: list[str], otherwise: Sequence[float] = ()) -> list[str]:
        total = self._name(" + ".join(sums), sums)
        return [
            self._name(f"COALESCE({each} / NULLIF({total}, 0), {double(share)})", [total])
            for each, share in zip(sums, otherwise or [1 / len(sums)] * len(sums), strict=True)
        ]

    def _voted(self, voting: Voting) -> list[str]:
        def if_it_holds(rule: Tree, amount: float) -> str:
            def value(node: Node) -> float:
                return amount if node.value else 0.0

            return self._trees.leaf_value(rule, value)

        rules, size = self._model.trees, len(self._classes)
        doubt = self._name(added([if_it_holds(rule, rule.doubt(size)) for rule in rules]))
        votes = [
            added([if_it_holds(r, r.vote) for r in rules if r.output == k]) for k in self._classes
        ]
        sums = [
            self._name(f"({self._name(vote)} + {doubt}) / {double(weight)}", [doubt])
            for vote, weight in zip(votes, voting.weights, strict=True)
        ]
        return self._in_proportion(sums, voting.default)

    def _sums_of_members(self) -> list[str]:
        said = [(each, self._said_by(each)) for each in self._model.members]
        used = [name for _, names in said for name in names]

        def part(member: Member, names: list[str], output: int) -> str:
            pairs = zip(member.weights, names, strict=True)
            return added(
                [f"{double(line[output])} * {name}" for line, name in pairs if line[output]]
            )

        return [self._name(added([part(*each, k) for each in said]), used) for k in self._classes]

    def _said_by(self, member: Member) -> list[str]:
        writer = _Writer(member.model, self._steps)
        chances = writer.chances()
        if member.says == "probability":
            return chances
        choice = self._name(writer.decision(chances, list(map(str, range(len(chances))))), chances)
        template = {
            "vote": "{vote}",
            "vote by probability": "{vote} * {chance}",
            "vote, then probability": f"{{vote}} + {double(TIE_BREAK)} * {{chance}}",
        }[member.says]
        votes = (f"CASE {choice} WHEN {k} THEN 1 ELSE 0 END" for k in range(len(chances)))
        return [
            self._name(template.format(vote=vote, chance=chance), [choice])
            for vote, chance in zip(votes, chances, strict=True)
        ]


def _over(function: str, values: list[str]) -> str:
    """SQLite takes 127 arguments at most."""
    if len(values) > _MOST_ARGUMENTS:
        values = [_over(function, values[:_MOST_ARGUMENTS]), *values[_MOST_ARGUMENTS:]]
        return _over(function, values)
    return f"{function}({', '.join(values)})"


def _select(columns: dict[str, str], source: str) -> str:
    listed = (
        value if value == alias else f"{value} AS {alias}" for alias, value in columns.items()
    )
    return "SELECT\n  " + ",\n  ".join(listed) + f"\nFROM {source}"
