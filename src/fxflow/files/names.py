"""What a column's name says of it, by the words in vocabulary.toml."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from fxflow.currencies import Unit
from fxflow.files.languages import plain
from fxflow.files.signs import unit_meant, units_meant

ROLES = frozenset({"date", "time", "amount", "total", "debit", "credit", "currency", "filler"})
OF_CELLS = frozenset({"minus", "plus", "sum"})
# Codes that are words too. In a name they count only between brackets.
ALSO_WORDS = frozenset("ALL TOP TRY CUP PEN MAD SOS GEL BOB MOP SOL CHE COP BAM ADA DOP".split())  # noqa: SIM905
CJK = "\u2e80"


@dataclass(frozen=True)
class Name:
    #: The vocabulary's headings for its words.
    meanings: frozenset[str]
    #: What sets it apart in its role, and ties "Original amount" to "Original currency".
    qualifiers: frozenset[str]
    #: The currency that it gives, as "Amount (EUR)" does.
    unit: Unit | None

    def has(self, *meanings: str) -> bool:
        return not self.meanings.isdisjoint(meanings)


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """Makes "posting date" of postingDate, Posting_Date and POSTING DATE."""
    return " ".join(re.findall(r"[^\W_]+", plain(re.sub("(?<=[a-z])(?=[A-Z])", " ", name[:200]))))


@lru_cache(maxsize=4096)
def parse_name(text: str) -> Name:
    text, unit = _without_unit(text[:200])
    meanings: set[str] = set()
    qualifiers = set()
    for term in _terms_in(words(text)):
        found = _meanings().get(term, set())
        meanings |= found
        if found.isdisjoint(ROLES):
            qualifiers.add("foreign" if "foreign" in found else term)
    return Name(frozenset(meanings), frozenset(qualifiers), unit)


@cache
def terms(meaning: str) -> list[str]:
    return [" ".join(term.split()) for term in _vocabulary()[meaning].split(",")]


def _without_unit(text: str) -> tuple[str, Unit | None]:
    for found in re.finditer(
        r"(?<![A-Za-z])([A-Za-z]{3}|(?i:euros?)|TL)(?![A-Za-z])|[€£円]|zł", text
    ):
        is_bracketed = text[: found.start()].endswith(("(", "["))
        is_code = is_bracketed or found[0].upper() not in ALSO_WORDS
        if is_code and units_meant(spelling := found[0].removesuffix("s"), by_name=False):
            return f"{text[: found.start()]} {text[found.end() :]}", unit_meant(spelling)
    return text, None


def _terms_in(name: str) -> list[str]:
    """The longest known phrases, from the left, and the other words."""
    if f"^{name}" in _meanings():
        return [f"^{name}"]
    found: list[str] = []
    rest = name.split()
    while rest:
        size = next((n for n in (3, 2) if " ".join(rest[:n]) in _meanings()), 1)
        term, rest = " ".join(rest[:size]), rest[size:]
        found += [term] if term in _meanings() else _parts_of(term)
    return found


def _parts_of(word: str) -> list[str]:
    """Of a compound. What is left may be only a joint, as the s in Buchungsdatum."""
    for stem in _stems():
        before, found, after = word.partition(stem)
        if found:
            others = (each for each in (before, after) if len(each) > 2 or each >= CJK)
            return [stem, *(part for other in others for part in _parts_of(other))]
    return [word]


@cache
def _vocabulary() -> Mapping[str, str]:
    return tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))


@cache
def _meanings() -> Mapping[str, set[str]]:
    found = defaultdict(set)
    for meaning in _vocabulary().keys() - OF_CELLS:
        for term in terms(meaning):
            found[plain(term).rstrip("*")].add(meaning)
    return dict(found)


@cache
def _stems() -> list[str]:
    every = (term for meaning in _vocabulary().keys() - OF_CELLS for term in terms(meaning))
    stems = {plain(term).rstrip("*") for term in every if term.endswith("*") or term >= CJK}
    return sorted(stems, key=lambda stem: (-len(stem), stem))
