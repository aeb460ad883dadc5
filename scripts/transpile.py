"""BigQuery's SQL as DuckDB's."""

import sqlglot
from sqlglot import exp

PROJECT = "project"
SCHEMAS = ("landing", "commons")

# Left to itself, sqlglot gives NUMERIC three decimal places.
DECIMALS = {exp.DType.DECIMAL: "DECIMAL(38, 9)", exp.DType.BIGDECIMAL: "DECIMAL(38, 18)"}


def transpile(sql: str) -> str:
    return as_duckdb(parsed(sql))


def parsed(sql: str) -> exp.Expression:
    for schema in SCHEMAS:
        sql = sql.replace(f"`{PROJECT}.__{schema}__.", f"`__{schema}__.")
    return sqlglot.parse_one(sql.replace("`", ""), "bigquery")


def as_duckdb(tree: exp.Expression) -> str:
    for node in reversed(list(tree.walk())):
        node.replace(corrected(node))
    return tree.sql(
        "duckdb",
        pretty=True,
        comments=False,
        normalize_functions=False,
        unsupported_level=sqlglot.ErrorLevel.RAISE,
    )


def corrected(node: exp.Expression) -> exp.Expression:
    if isinstance(node, exp.DataType) and node.this in DECIMALS:
        return exp.DataType.build(DECIMALS[node.this], dialect="duckdb")
    if isinstance(node, exp.DateAdd) and node.unit.name == "DAY":
        # A date plus an interval would be a timestamp.
        return exp.paren(node.this + exp.cast(node.expression, "INTEGER"))
    if isinstance(node, exp.IntDiv):
        # DIV(a + b, c) would become a + b // c.
        return exp.paren(exp.IntDiv(this=exp.paren(node.this), expression=node.expression))
    if isinstance(node, exp.Least | exp.Greatest):
        # The models never pass these a NULL, and sqlglot's guard triples the expression.
        node.set("ignore_nulls", True)
    return node
