"""Finds a ledger's date, amount and currency columns by their names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from fxflow.currencies import minor_units
from fxflow.errors import InputError
from fxflow.files.table import Table

# For each role, patterns from the surest to the loosest. The first that matches any name decides.
USUAL = {
    "date": (
        "date|datum|fecha|日付|日期",
        "(transaction|txn|trans|posting|posted|booking|entry) ?date|buchungs(tag|datum)",
        r"(.* )?(date|\w*datum|fecha)( .*)?|day|data|dt|posted( on| at)?|booked( on| at)?",
        "timestamp|datetime|time|created( at)?",
    ),
    "amount": (
        "amount|amt|betrag|montant|importe|importo|bedrag|金額|金额",
        r"(.* )?(amount|amt|\w*betrag|montant|importe)( .*)?|value|total|sum|valor|umsatz",
        "price|cost",
    ),
    "currency": (
        "currency( code)?|ccy|curr?|wa(e)?hrung|devise|moneda|moeda|divisa|通貨|币种",
        "(.* )?(currency|ccy)( .*)?|valuta",
    ),
}
ANY_USUAL = re.compile("^({})$".format("|".join(chain(*USUAL.values()))), re.MULTILINE)


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """Makes "posting date" of postingDate, Posting_Date and POSTING DATE."""
    letters = "".join(
        each
        for each in unicodedata.normalize("NFKD", name[:200])
        if not unicodedata.combining(each)
    )
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", letters))).casefold()


@dataclass(frozen=True)
class Wanted:
    #: For each role that is needed, the name or position that the user gave, if any.
    given: Mapping[str, str | None]

    def count_in(self, row: Sequence[str]) -> int:
        if not any(self.given.values()) and not ANY_USUAL.search("\n".join(map(words, row))):
            return 0  # Most rows that are asked about are data.
        return sum(bool(self._named(role, row)) for role in self.given)

    def positions(self, table: Table) -> dict[str, int]:
        found = {role: self._position(role, table) for role in self.given}
        if len(set(found.values())) < len(found):
            options = ", ".join(f"--{role}-column" for role in found)
            raise InputError(f"One column of {table.name} cannot serve twice. Check {options}.")
        return found

    def _named(self, role: str, header: Sequence[str]) -> list[int]:
        given = self.given[role]
        if given in header:
            return [at for at, name in enumerate(header) if name == given]
        names = [words(name) for name in header]
        for pattern in USUAL[role] if given is None else [re.escape(words(given) or given)]:
            if found := [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]:
                return found
        return []

    def _position(self, role: str, table: Table) -> int:
        given, header = self.given[role], table.header
        found = self._named(role, header)
        if len(found) == 1:
            return found[0]
        if found:
            choices = " and ".join(f"{header[at]!r} (column {at + 1})" for at in found)
            raise InputError(
                f"{table.name} has more than one {role} column: {choices}. Give --{role}-column "
                "the name or number of one."
            )
        if given and given.isdecimal() and 1 <= int(given) <= len(header):
            return int(given) - 1
        missing = f"{role} column" if given is None else f"column {given!r}"
        shown = ", ".join(repr(name[:40]) for name in header[:30])
        otherwise = ", or give every row's currency with --from" if role == "currency" else ""
        raise InputError(
            f"{table.name} has no {missing} among {shown} ({table.row_word} {table.header_row}). "
            f"Name it with --{role}-column{otherwise}. If that is not the header, use --header-row."
        )


def check_named_currency(name: str, currencies: Sequence[str]) -> None:
    """A column such as "Amount (EUR)" has often been converted already."""
    for code in words(name).upper().split():
        if code in minor_units() and (others := [each for each in currencies if each != code]):
            raise InputError(
                f"The column {name!r} seems to be in {code}, but some rows are in {others[0]}. Add "
                f"--from {code}, or name the column of amounts with --amount-column."
            )
