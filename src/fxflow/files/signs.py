"""The signs and names that people write for currencies, and what each can stand for."""

import unicodedata
from functools import lru_cache

from fxflow.currencies import FRACTIONS, NICKNAMES, Unit, unit_of
from fxflow.files.languages import currency_named

DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN BRL ARS CLP COP UYU DOP CUP BBD BMD BND BSD BZD FJD GYD"
SIGNS = {
    sign.casefold(): codes.split()
    for sign, codes in {
        "$": f"{DOLLARS} JMD KYD LRD NAD SBD SRD TTD XCD",
        "US$": "USD", "C$": "CAD NIO", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD",
        "S$": "SGD", "HK$": "HKD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL",
        "€": "EUR", "£": "GBP EGP FKP GIP SHP", "¥": "JPY CNY CNH", "CN¥": "CNY CNH", "JP¥": "JPY",
        "円": "JPY", "元": "CNY CNH TWD", "₹": "INR", "₩": "KRW", "₪": "ILS", "₺": "TRY",
        "₽": "RUB", "₴": "UAH", "₱": "PHP", "₫": "VND", "₦": "NGN", "฿": "THB", "₿": "BTC",
        "kr": "SEK NOK DKK ISK", "Fr": "CHF", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON",
        "TL": "TRY", "\u0440\u0443\u0431": "RUB", "грн": "UAH", "лв": "BGN", "원": "KRW",
        "R": "ZAR", "RM": "MYR", "Rp": "IDR", "Rs": "INR PKR LKR NPR MUR",
    }.items()
}  # fmt: skip

# For RE2. Not just any letters: "12k" and "12 kg" are not 12. Three may be a currency's code.
SIGN_PATTERN = (
    r"(?i:[A-Z]{0,2}\p{Sc}|[A-Z]{3}|(?:kr|Fr|Rs|Rp|\x{440}\x{443}\x{431}|грн|лв)\.?"
    r"|zł|Kč|Ft|TL|RM?|円|元|원)"
)


def meanings(sign: str) -> list[str]:
    """The codes that a sign or code can stand for."""
    if sign in FRACTIONS:
        return [FRACTIONS[sign].code]
    return SIGNS.get(sign.casefold().rstrip("."), [NICKNAMES.get(sign.upper(), sign.upper())])


def is_sign(text: str) -> bool:
    return bool(unit_of(meanings(text)[0]))


@lru_cache(maxsize=4096)
def units_meant(text: str, *, by_name: bool = True) -> tuple[Unit, ...]:
    """What a code, sign or name can stand for. Names are slow to load."""
    text = unicodedata.normalize("NFKC", text).strip(" \t\ufeff\u200e\u200f")
    codes = meanings(text)
    if by_name and not unit_of(codes[0]) and (len(text) > 3 or not text.isascii()):
        codes = [currency_named(text) or ""]
    return tuple(filter(None, map(unit_of, codes)))


def unit_meant(text: str) -> Unit | None:
    """If there is only one. The other pounds are written with a letter, or are at par."""
    units = units_meant(text)
    return units[0] if len(units) == 1 or text.strip() == "£" else None
