"""What differs from one database to the next. sqlglot spells the names and the strings."""

from dataclasses import dataclass

from sqlglot import exp

from csdt_lib.costs.costs import Label
from csdt_lib.errors import InputError, nearest_hint


@dataclass(frozen=True)
class Dialect:
    """In each template, {0} is a column."""

    name: str  # sqlglot's
    double: str = "DOUBLE"
    number: str = "NULLIF(CAST({0} AS DOUBLE), CAST('NaN' AS DOUBLE))"  # NULL if missing
    flag: str = "CAST(CAST({0} AS INTEGER) AS DOUBLE)"
    text: str = "CAST({0} AS TEXT)"
    code: str = ""  # reads 5411.0 as '5411': one missing cell turns a column of codes into floats
    trimmed: str = "TRIM({0}, ' ')"
    least: str = "LEAST"
    greatest: str = "GREATEST"
    fence: str = ""  # stops the planner from copying a subquery's terms into each use of them

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def literal(self, value: Label) -> str:
        return exp.convert(value).sql(self.name)


def _without_decimals(string: str, is_float: str) -> str:
    text = f"CAST({{0}} AS {string})"
    whole = f"REGEXP_REPLACE({text}, '[.]0+$|-?[Nn]a[Nn]', '')"
    return f"CASE WHEN {is_float} THEN {whole} ELSE {text} END"


DIALECTS = {
    "duckdb": Dialect(
        "duckdb",
        flag=Dialect.number,
        code=_without_decimals("TEXT", "TYPEOF({0}) IN ('FLOAT', 'DOUBLE')"),
    ),
    "sqlite": Dialect(
        "sqlite",
        double="REAL",
        number="CAST(NULLIF({0}, '') AS REAL)",
        flag="CAST(NULLIF({0}, '') AS REAL)",
        code="CAST(CASE WHEN TYPEOF({0}) = 'real' AND {0} = ROUND({0}) "
        "THEN CAST({0} AS INTEGER) ELSE {0} END AS TEXT)",
        least="MIN",
        greatest="MAX",
        fence=" LIMIT -1 OFFSET 0",
    ),
    "postgresql": Dialect(
        "postgres",
        double="DOUBLE PRECISION",
        number="NULLIF(CAST({0} AS DOUBLE PRECISION), 'NaN')",
        flag="CAST(CAST({0} AS INTEGER) AS DOUBLE PRECISION)",
        code=_without_decimals(
            "TEXT", "CAST(PG_TYPEOF({0}) AS TEXT) IN ('real', 'double precision', 'numeric')"
        ),
        trimmed="BTRIM({0}, ' ')",
        fence=" OFFSET 0",
    ),
    "snowflake": Dialect("snowflake"),  # it writes a whole float without decimals
    "bigquery": Dialect(
        "bigquery",
        double="FLOAT64",
        number="IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, CAST({0} AS FLOAT64))",
        flag="CAST(CAST({0} AS INT64) AS FLOAT64)",
        text="CAST({0} AS STRING)",
    ),
    "spark": Dialect(
        "spark",
        text="CAST({0} AS STRING)",
        code=_without_decimals("STRING", "TYPEOF({0}) IN ('float', 'double')"),
        trimmed="TRIM({0})",
    ),
}


def dialect_named(name: str) -> Dialect:
    spelt = {"postgres": "postgresql"}.get(name.lower(), name.lower())
    if spelt not in DIALECTS:
        known = ", ".join(DIALECTS)
        raise InputError(f"SQL is written for {known}, not {name!r}.{nearest_hint(name, DIALECTS)}")
    return DIALECTS[spelt]


def double(value: float) -> str:
    """With an exponent a literal is a double; without, DuckDB rounds it through DECIMAL."""
    text = repr(float(value))
    text = text if "e" in text else text.removesuffix(".0") + "e0"
    return f"({text})" if text.startswith("-") else text
