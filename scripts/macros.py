"""BigQuery's SQL functions as DuckDB macros that behave like functions.

DuckDB pastes a macro into the caller's query. A name inside it can then capture a column in one of
the arguments, and whatever it refers to is looked for in the caller's database.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from sqlglot import exp

from scripts.transpile import as_duckdb

EXACT_UNITS = Path(__file__).parents[1] / "src/fxflow/fx/store/exact_units.sql"
UNITS_AS_DECIMAL = "  * ('1' || repeat('0', 18 - places))::DECIMAL(38, 0) * 0.000000000000000001"

# A macro cannot ask which database it is in. Where its table is not in the caller's, the file has
# been attached, and the planner's complaint about the bare name says as what.
TABLE = """(
  SELECT COLUMNS(*) AS 'fxflow:\\0'
  FROM query_table(if(
    json_serialize_plan('FROM {table}') ->> 'error' = 'false',
    '{table}',
    json_serialize_plan('FROM {name}') ->> 'candidates'
  ))
)"""
GIVEN = '"fxflow:given"'


@dataclass(frozen=True)
class Macro:
    parameters: list[str]
    body: str

    def applied_to(self, arguments: list[str]) -> str:
        values = dict(zip(self.parameters, arguments, strict=True))
        return f"({renamed(self.body, {name: f'({sql})' for name, sql in values.items()})})"


def macro(function: exp.Create, earlier: dict[str, Macro]) -> Macro:
    """`earlier` has the functions that this one may call, by name."""
    types = {parameter.name: parameter.kind for parameter in function.this.expressions}
    if function.this.this.name == "udf_exact_ratio":
        body = re.sub(r" *--.*\n", "", EXACT_UNITS.read_text()) + UNITS_AS_DECIMAL
        bound = re.findall(r"\w+", " ".join(re.findall(r"lambda ([\w, ]+):", body)))
        return Macro(list(types), renamed(body, {name: private(name) for name in bound}))

    def is_parameter(node: exp.Expression) -> bool:
        return isinstance(node, exp.Column) and not node.table and node.name in types

    def typed(node: exp.Expression) -> exp.Expression:
        # A macro's arguments keep the caller's types.
        return exp.cast(node.copy(), types[node.name]) if is_parameter(node) else node

    def inlined(tree: exp.Expression) -> str:
        for call in reversed(list(tree.find_all(exp.Dot))):
            arguments = [as_duckdb(exp.paren(each)) for each in call.expression.expressions]
            call.replace(exp.var(earlier[call.expression.name].applied_to(arguments)))
        return as_duckdb(tree)

    body = exp.paren(function.expression)
    lookups = list(body.find_all(exp.Subquery))
    if not lookups:
        return Macro(list(types), inlined(body.transform(typed)))

    # A lambda cannot hold a subquery, so lookups and arguments are all evaluated before it.
    given = {f"row_{n}": hoisted(each, f"row_{n}") for n, each in enumerate(lookups, 1)}
    for node in filter(is_parameter, list(body.walk())):
        given[node.name] = node.copy()
        node.replace(exp.var(f'{GIVEN}."{node.name}"'))
    fields = ",\n".join(
        f"'{name}': {as_duckdb(exp.paren(value).transform(typed))}" for name, value in given.items()
    )
    return Macro(
        list(types), f"list_transform([{{\n{fields}\n}}], lambda {GIVEN}: {inlined(body)})[1]"
    )


def hoisted(lookup: exp.Subquery, field: str) -> exp.Select:
    """Turns `(SELECT MIN_BY(value, key) FROM ...)` into the value, and gives the lookup of its row.

    With the amount out of the lookup, DuckDB looks up each day and pair once, not once a row.
    """
    select = lookup.this
    (least,) = select.expressions
    value, columns = exp.paren(least.this), {}
    for column in [each for each in value.find_all(exp.Column) if each.table]:
        name = f"{column.table}_{column.name}"
        columns[name] = exp.PropertyEQ(this=exp.to_identifier(name), expression=column.copy())
        column.replace(exp.var(f"{GIVEN}.{field}.{name}"))
    least.set("this", exp.Struct(expressions=list(columns.values())))
    lookup.replace(value)
    for column in [each for each in select.find_all(exp.Column) if each.table]:
        column.replace(exp.var(f"{private(column.table)}.{private(column.name)}"))
    for table in list(select.find_all(exp.Table)):
        found = TABLE.format(table=f'"{table.db}".{table.name}', name=table.name)
        table.replace(exp.var(f"{found} AS {private(table.alias)}"))
    return select


def private(name: str) -> str:
    return f'"fxflow:{name}"'


def renamed(sql: str, names: dict[str, str]) -> str:
    return re.sub(r"""'[^']*'|"[^"]*"|\w+""", lambda word: names.get(word[0], word[0]), sql)
