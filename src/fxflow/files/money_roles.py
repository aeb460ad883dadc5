"""The roles of the columns that hold money, and how well a name suits each."""

from fxflow.files.choosing import LAST, UNKNOWN, Role
from fxflow.files.names import Name

PLAIN, NEARLY_PLAIN, QUALIFIED, PARTIAL = range(4)


def _amount_rank(name: Name) -> int | None:
    is_amount = name.has("amount") or name.meanings >= {"debit", "credit"}
    if not is_amount and (name.has("count", "date") or name.meanings == {"local"}):
        return LAST if name.has("aside") and not name.has("count") else None
    if name.has("local") or (name.has("aside") and not name.has("part")):
        return LAST
    if name.has("part") or is_foreign(name):
        return PARTIAL
    if name.has("price") or name.has("debit") != name.has("credit"):
        return QUALIFIED if is_amount else UNKNOWN
    if is_amount and not name.qualifiers:
        return NEARLY_PLAIN if name.unit else PLAIN
    if is_amount and name.has("transaction"):
        return NEARLY_PLAIN
    return QUALIFIED if is_amount or name.has("total") else UNKNOWN


def is_foreign(amount: Name) -> bool:
    """Books say "amount in currency" too for an amount that is not in their own."""
    return amount.has("foreign") or (amount.has("currency") and not amount.qualifiers)


def _side_rank(side: str, other: str, name: Name) -> int | None:
    is_side = name.has(side) and not name.has(other, "count", "date", "aside")
    return QUALIFIED if is_side else None


AMOUNT = Role("amount", "numbers", _amount_rank)
DEBIT = Role("debit", "numbers", lambda name: _side_rank("debit", "credit", name))
CREDIT = Role("credit", "numbers", lambda name: _side_rank("credit", "debit", name))
#: For finding the header, where either form of amount will do.
ANY_AMOUNT = Role("amount", "numbers", lambda n: DEBIT.rank(n) or CREDIT.rank(n) or AMOUNT.rank(n))
SIGN = Role("sign", "text", lambda name: UNKNOWN)
CURRENCY = Role(
    "currency",
    "currencies",
    lambda name: PLAIN if name.has("currency") else None if name.has("asset") else UNKNOWN,
)
