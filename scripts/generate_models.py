"""Writes the DuckDB version of dataform/. Run `uv run python -m scripts.generate_models`."""

from ast import literal_eval
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from sqlglot import exp

from scripts.dataform_cli import compile_project
from scripts.macros import Macro, macro
from scripts.transpile import PROJECT, SCHEMAS, parsed, transpile

WAREHOUSES = Path(__file__).parents[1] / "src/fxflow/fx/store"
TARGET = WAREHOUSES / "duckdb_models.toml"
HEADER = "# Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.\n"

Action = dict[str, Any]


def generate() -> str:
    graph = compile_project(
        f"--default-database={PROJECT}",
        "--default-schema=__commons__",
        "--vars=landing=__landing__",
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
    order = [name for name in TopologicalSorter(needs).static_order() if name in actions]
    macros: dict[str, Macro] = {}
    text = "\n".join([HEADER, *(as_toml(model(actions[name], macros)) for name in order)])
    for schema in SCHEMAS:
        text = text.replace(f"__{schema}__", f"{{{schema}}}")
    return text


def model(action: Action, macros: dict[str, Macro]) -> dict[str, str]:
    name = "{schema}.{name}".format(**action["target"])
    if action.get("disabled"):
        return {"name": name, "kind": "sheet"}
    if action["type"] == "assertions":
        query = transpile(action["query"])
        return {"name": action["target"]["name"], "kind": "assertion", "create": query}
    if action["type"] == "operations":
        return {"name": name, "kind": "function", **function(name, action["queries"][0], macros)}
    relation = "VIEW" if action["type"] == "view" else "TABLE"
    fields = {
        "name": name,
        "kind": "log" if action.get("protected") else action["type"],
        "create": f"CREATE OR REPLACE {relation} {name} AS\n{transpile(action['query'])}",
        "describe": comments(relation, name, action),
    }
    if action["type"] == "incremental":
        fields["update"] = update(name, transpile(action["incrementalQuery"]), action)
    return fields


def update(name: str, query: str, action: Action) -> str:
    if "uniqueKey" not in action:
        return f"INSERT INTO {name} BY NAME\n{query}"
    return (
        f"MERGE INTO {name} USING (\n{query}\n) AS incoming\n"
        f"USING ({', '.join(action['uniqueKey'])})\n"
        "WHEN MATCHED THEN UPDATE\nWHEN NOT MATCHED THEN INSERT"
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


def as_toml(fields: dict[str, str]) -> str:
    lines = [
        f"{key} = '{value}'" if key in ("name", "kind") else f"{key} = '''\n{value}\n'''"
        for key, value in fields.items()
    ]
    return "\n".join(["[[model]]", *lines, ""])


if __name__ == "__main__":
    TARGET.write_text(generate())
