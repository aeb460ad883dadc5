"""The currencies that fxflow knows, and how many decimal places their amounts have."""

from functools import cache
from typing import NamedTuple

from fxflow.errors import InputError

# ISO 4217's current list no longer has these, but rates for them were published.
WITHDRAWN = dict.fromkeys(
    ("ANG", "BGN", "CYP", "EEK", "HRK", "LTL", "LVL", "MTL", "ROL", "SIT", "SKK", "VEF"), 2
) | {"BYR": 0, "TRL": 0}
CRYPTO = dict.fromkeys(("ADA", "BCH", "BNB", "BTC", "ETH", "LTC", "SOL", "XLM", "XRP"), 8)
OFFSHORE = {"CNH": 2}

# People more often mean these, so they win when a typing slip is equally close to several codes.
MOST_USED = ("USD", "EUR", "JPY", "GBP", "CNY", "CHF", "AUD", "CAD")
NICKNAMES = {
    "EURO": "EUR", "NIS": "ILS", "NTD": "TWD", "RMB": "CNY", "RUR": "RUB", "STERLING": "GBP",
    "STG": "GBP", "TL": "TRY", "UKP": "GBP", "XBT": "BTC", "YEN": "JPY",
}  # fmt: skip


class Unit(NamedTuple):
    """What amounts are counted in: a currency, or a fraction of one such as pence."""

    code: str
    currency: str
    per_currency: int = 1

    @property
    def places(self) -> int:
        return minor_units()[self.currency] - str(self.per_currency).count("0")


# Stock exchanges quote in these. Only its small letter tells GBp from GBP.
FRACTIONS = {
    spelling: unit
    for unit, others in {
        Unit("GBX", "GBP", 100): ["GBp"],
        Unit("ZAC", "ZAR", 100): ["ZAX", "ZAr"],
        Unit("ILA", "ILS", 100): ["ILs"],
        Unit("USX", "USD", 100): [],
        Unit("KWF", "KWD", 1000): ["KWd"],
    }.items()
    for spelling in (unit.code, *others)
}


@cache
def minor_units() -> dict[str, int]:
    import iso4217  # It parses an XML file on import, which most commands need not wait for.

    # Metals and units of account have no minor unit, so keep as many places as for crypto.
    current = {c.code: 8 if c.exponent is None else c.exponent for c in iso4217.Currency}
    return WITHDRAWN | CRYPTO | OFFSHORE | current


def all_units() -> dict[str, Unit]:
    return {code: Unit(code, code) for code in minor_units()} | FRACTIONS


def unit_of(text: str) -> Unit | None:
    code = text.strip().upper()
    if fraction := FRACTIONS.get(text.strip()) or FRACTIONS.get(code):
        return fraction
    return Unit(code, code) if code in MOST_USED or code in minor_units() else None


def parse_unit(text: str) -> Unit:
    if unit := unit_of(text):
        return unit
    guess = closest(text.strip().upper())
    raise InputError(f"{text!r} is not a currency code. Did you mean {guess}?")


def parse_currency(text: str) -> str:
    _, currency, per_currency = parse_unit(text)
    if per_currency > 1:
        raise InputError(
            f"{text!r} is 1/{per_currency} of {currency}, and only whole currencies will do here. "
            f"Use {currency}."
        )
    return currency


def closest(code: str) -> str:
    from difflib import SequenceMatcher

    def likeness(known: str) -> tuple[float, bool, int]:
        letters = SequenceMatcher(None, code[:8], known).quick_ratio()
        return letters, known in MOST_USED, sum(a == b for a, b in zip(code, known, strict=False))

    return NICKNAMES.get(code) or max(sorted(minor_units()), key=likeness)
