"""The currency signs that people write beside amounts, and what each can stand for."""

from fxflow.currencies import FRACTIONS, unit_of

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
        "R": "ZAR", "RM": "MYR", "Rp": "IDR", "Rs": "INR PKR LKR NPR MUR",
    }.items()
}  # fmt: skip

# For RE2. Not just any letters: "12k" and "12 CR" are not 12. Three may be a currency's code.
SIGN_PATTERN = r"(?i:[A-Z]{0,2}\p{Sc}|[A-Z]{3}|(?:kr|Fr|Rs|Rp)\.?|zł|Kč|Ft|RM?|円|元)"


def meanings(sign: str) -> list[str]:
    """The codes that a sign or code can stand for."""
    if sign in FRACTIONS:
        return [FRACTIONS[sign].code]
    return SIGNS.get(sign.casefold().rstrip("."), [sign.upper()])


def is_sign(text: str) -> bool:
    return bool(unit_of(meanings(text)[0]))
