"""The models of dataform/, in the order that they run and as DuckDB's SQL."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Model:
    name: str
    #: A "sheet" model reads the spreadsheet, and exists only in BigQuery.
    kind: Literal["assertion", "function", "incremental", "log", "sheet", "table", "view"]
    create: str = ""
    update: str = ""
    describe: str = ""


@cache
def models() -> list[Model]:
    text = Path(__file__).with_name("duckdb_models.toml").read_text()
    return [Model(**fields) for fields in tomllib.loads(text)["model"]]
