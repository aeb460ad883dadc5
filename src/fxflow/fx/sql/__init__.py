"""Queries that every warehouse understands.

{landing} and {commons} stand for the datasets, and @name for a parameter. A list is passed as text
with commas, which both dialects can search.
"""

from functools import cache
from pathlib import Path


@cache
def sql(name: str) -> str:
    return (Path(__file__).parent / f"{name}.sql").read_text(encoding="utf-8")
