"""The currencies that fxflow knows, and how many decimal places their amounts have."""

from datetime import date
from functools import cache
from typing import NamedTuple

from fxflow.errors import InputError


def _with_places(places: int, codes: str) -> dict[str, int]:
    return dict.fromkeys(codes.split(), places)


# ISO 4217 on 1 January 2026. A code that leaves it moves to WITHDRAWN, and none is ever dropped.
CURRENT = {
    **_with_places(0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"),
    **_with_places(
        2,
        "AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BMD BND BOB BOV BRL BSD BTN BWP BYN BZD "
        "CAD CDF CHE CHF CHW CNY COP COU CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP "
        "GEL GHS GIP GMD GTQ GYD HKD HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK "
        "LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO "
        "NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SOS "
        "SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST "
        "XAD XCD XCG YER ZAR ZMW ZWG",
    ),
    **_with_places(3, "BHD IQD JOD KWD LYD OMR TND"),
    **_with_places(4, "CLF UYW"),
    # Metals and units of account have no minor unit, so keep as many places as for crypto.
    **_with_places(8, "XAG XAU XBA XBB XBC XBD XDR XPD XPT XSU XTS XUA XXX"),
}
WITHDRAWN = {
    **_with_places(0, "BEF BYB BYR ESP GRD ITL LUF MGF PTE TRL"),
    **_with_places(
        2,
        "AFA ANG AOR ATS AZM BGL BGN CSD CUC CYP DEM ECS EEK FIM FRF GHC HRK IEP LTL LVL MRO MTL "
        "MZM NLG ROL SDD SIT SKK SLL SRG STD TJR TMM VEB VEF YUM ZMK ZWD ZWL ZWR",
    ),
}
CRYPTO = dict.fromkeys(("ADA", "BCH", "BNB", "BTC", "ETH", "LTC", "SOL", "XLM", "XRP"), 8)
OFFSHORE = {"CNH": 2}

#: Units for one euro, and the day from which that is law: Regulation (EC) 2866/98, article 1.
EURO_RATES: dict[str, tuple[str, date]] = {
    "ATS": ("13.7603", date(1999, 1, 1)),
    "BEF": ("40.3399", date(1999, 1, 1)),
    "DEM": ("1.95583", date(1999, 1, 1)),
    "ESP": ("166.386", date(1999, 1, 1)),
    "FIM": ("5.94573", date(1999, 1, 1)),
    "FRF": ("6.55957", date(1999, 1, 1)),
    "IEP": ("0.787564", date(1999, 1, 1)),
    "ITL": ("1936.27", date(1999, 1, 1)),
    "LUF": ("40.3399", date(1999, 1, 1)),
    "NLG": ("2.20371", date(1999, 1, 1)),
    "PTE": ("200.482", date(1999, 1, 1)),
    "GRD": ("340.750", date(2001, 1, 1)),
    "SIT": ("239.640", date(2007, 1, 1)),
    "CYP": ("0.585274", date(2008, 1, 1)),
    "MTL": ("0.429300", date(2008, 1, 1)),
    "SKK": ("30.1260", date(2009, 1, 1)),
    "EEK": ("15.6466", date(2011, 1, 1)),
    "LVL": ("0.702804", date(2014, 1, 1)),
    "LTL": ("3.45280", date(2015, 1, 1)),
    "HRK": ("7.53450", date(2023, 1, 1)),
    "BGN": ("1.95583", date(2026, 1, 1)),
}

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
    return WITHDRAWN | CRYPTO | OFFSHORE | CURRENT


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
