"""Writes the DuckDB version of dataform/. Run `uv run python -m scripts.generate_models`."""

from ast import literal_eval
from graphlib import TopologicalSorter
from typing import Any

from sqlglot import exp

from fxflow.fx.store.models import FOLDER
from scripts.dataform_cli import compile_project
from scripts.macros import Macro, macro
from scripts.transpile import PROJECT, SCHEMAS, parsed, transpile

HEADER = "-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.\n"

Action = dict[str, Any]


def generate() -> dict[str, str]:
    """The text of each file, by its name."""
    graph = compile_project(
        f"--default-database={PROJECT}",
        "--default-schema=__commons__",
        "--vars=landing=__landing__,loadId=__load_id__",
    )
    actions = {
        action["target"]["name"]: {"type": kind} | action
        for kind in ("tables", "operations", "assertions")
        for action in graph[kind]
    }
    needs = {
        name: sorted(target["name"] for target in actions[name].get("dependencyTargets", []))
        for name in sorted(actions)
    }
    macros: dict[str, Macro] = {}
    files = {"order.txt": ""}
    for name in filter(actions.__contains__, TopologicalSorter(needs).static_order()):
        target, kind, statements = model(actions[name], macros)
        files["order.txt"] += f"{target} {kind}\n"
        if statements:
            parts = (f"-- {purpose}:\n{sql.rstrip(';')};\n" for purpose, sql in statements.items())
            files[f"{name}.sql"] = "\n".join([HEADER, *parts])
    return {name: with_placeholders(text) for name, text in files.items()}


def with_placeholders(text: str) -> str:
    for schema in SCHEMAS:
        text = text.replace(f"__{schema}__", f"{{{schema}}}")
    text = text.replace("CURRENT_TIMESTAMP", "getvariable('now')")
    return text.replace("'__load_id__'", "getvariable('load_id')")


def model(action: Action, macros: dict[str, Macro]) -> tuple[str, str, dict[str, str]]:
    """Its name, its kind and its statements."""
    name = "{schema}.{name}".format(**action["target"])
    if action.get("disabled"):
        return name, "sheet", {}
    if action["type"] == "assertions":
        return action["target"]["name"], "assertion", {"run": transpile(action["query"])}
    if action["type"] == "operations":
        (statement,) = action["queries"]
        if action.get("hasOutput"):
            return name, "function", function(name, statement, macros)
        return action["target"]["name"], "operation", {"run": transpile(statement)}
    relation = "VIEW" if action["type"] == "view" else "TABLE"
    statements = {"create": f"CREATE OR REPLACE {relation} {name} AS\n{rows(action, 'query')}"}
    if action["type"] == "incremental":
        statements["update"] = update(name, rows(action, "incrementalQuery"), action)
    statements["describe"] = comments(relation, name, action)
    return name, "log" if action.get("protected") else action["type"], statements


def rows(action: Action, query: str) -> str:
    """DuckDB has no partitions, but skips the blocks whose dates a filter rules out."""
    is_dated = action.get("bigquery", {}).get("partitionBy") and "uniqueKey" in action
    return transpile(action[query]) + ("\nORDER BY date" if is_dated else "")


def update(name: str, query: str, action: Action) -> str:
    if "uniqueKey" not in action:
        return f"INSERT INTO {name} BY NAME\n{query}"
    return (
        f"MERGE INTO {name} USING (\n{query}\n) AS incoming\n"
        f"USING ({', '.join(action['uniqueKey'])})\n"
        "WHEN MATCHED THEN UPDATE BY NAME\nWHEN NOT MATCHED THEN INSERT BY NAME"
    )


def function(name: str, ddl: str, macros: dict[str, Macro]) -> dict[str, str]:
    tree = parsed(ddl)
    description = next(
        option.args["value"].name
        for option in tree.find_all(exp.Property)
        if option.name == "description"
    )
    made = macros[name.partition(".")[2]] = macro(tree, macros)
    return {
        "create": f"CREATE OR REPLACE MACRO {name}({', '.join(made.parameters)}) AS\n{made.body}",
        "describe": comment("MACRO", name, description),
    }


def comments(relation: str, name: str, action: Action) -> str:
    descriptor = action["actionDescriptor"]
    ((_, version),) = literal_eval(action["bigquery"]["additionalOptions"]["labels"])
    statements = [comment(relation, name, f"{descriptor['description']} [fxflow_format={version}]")]
    statements += [
        comment("COLUMN", f"{name}.{column['path'][0]}", column["description"])
        for column in descriptor.get("columns", [])
    ]
    return "\n".join(statements)


def comment(kind: str, name: str, text: str) -> str:
    return f"COMMENT ON {kind} {name} IS {exp.Literal.string(text).sql('duckdb')};"


if __name__ == "__main__":
    for stale in FOLDER.glob("*.sql"):
        stale.unlink()
    for file, text in generate().items():
        (FOLDER / file).write_text(text, encoding="utf-8", newline="\n")
