"""The roles of the columns that only books of account have."""

from fxflow.currencies import Unit
from fxflow.files.choosing import Chooser, Role
from fxflow.files.columns import Column
from fxflow.files.names import Name, words

ACCOUNT_WORDS = {"account", "acct", "gl", "konto", "sachkonto", "compte", "cuenta", "conto", "科目"}
CODE_WORDS = {"code", "no", "nr", "number", "num", "id", "nummer", "numero"}
BOOKED_WORDS = {"booked", "book", "buchwert", "gebucht", "boekwaarde", "comptable", "contable"}
OPEN_WORDS = {"open", "outstanding", "remaining", "unpaid", "due", "balance", "saldo", "solde"}
#: The rank of a column that may be what was booked, though its name does not say so.
PERHAPS_BOOKED = 2


def _account_rank(name: Name) -> int | None:
    if name.qualifiers.isdisjoint(ACCOUNT_WORDS) or name.has("amount", "currency", "date"):
        return None
    rest = name.qualifiers - ACCOUNT_WORDS - {"ledger"}
    return 0 if not rest else 1 if rest <= CODE_WORDS else 2 if rest == {"name"} else None


ACCOUNT = Role("account", "text", _account_rank)


def booked_role(home: Unit) -> Role:
    def rank(name: Name) -> int | None:
        if name.has("count", "date", "foreign") or name.unit not in (None, home):
            return None
        if "carrying" in name.qualifiers:
            return 0
        if name.qualifiers & BOOKED_WORDS:
            return 1
        is_aside = name.has("aside") and name.qualifiers.isdisjoint(OPEN_WORDS)
        return PERHAPS_BOOKED if (name.unit or name.has("local")) and not is_aside else None

    return Role("booked", "numbers", rank)


def is_open_amount(column: Column) -> bool:
    name = column.name
    is_named = name.qualifiers & OPEN_WORDS and "days" not in name.qualifiers
    return bool(is_named) and not name.has("count", "date") and column.holds("numbers")


def optional(chooser: Chooser, role: Role, given: str | None) -> Column | None:
    """Only a name, or the user, can give a column this role."""
    return chooser.choose(role, given) if given is not None or chooser.best(role) else None


def by_heading(chooser: Chooser, role: Role, *headings: str) -> Column | None:
    """The column with the first of these headings that the file has, however it is capitalised."""
    for heading in headings:
        for column in chooser.columns:
            if words(column.header) == heading:
                return chooser.named(role, column.header)
    return None
