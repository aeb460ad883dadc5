"""Which rate an account takes, by its type or by a rate type of its own."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from fxflow.files.names import words

RateType = Literal["closing", "average", "ytd-average", "historical"]
RATE_TYPES: dict[str, RateType] = {words(each): each for each in get_args(RateType)}
RATE_TYPES |= {"current": "closing", "ytd": "ytd-average", "historic": "historical"}


def rate_type_named(text: str) -> RateType | None:
    return RATE_TYPES.get(words(text).removesuffix(" rate"))


def rate_type_of(account_type: str) -> RateType | None:
    terms, name = _terms(), words(account_type)
    while name and name not in terms:
        first, _, rest = name.partition(" ")
        name = rest if terms.get(first) == "qualifiers" else ""
    return RATE_TYPES.get(terms.get(name, ""))


@cache
def _terms() -> dict[str, str]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {words(term): heading for heading, text in lists.items() for term in text.split(",")}
