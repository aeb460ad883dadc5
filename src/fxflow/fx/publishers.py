"""What each source publishes, on which days, and on what terms."""

from dataclasses import dataclass
from datetime import date, timedelta

from fxflow.currencies import EURO_RATES, WITHDRAWN, minor_units
from fxflow.days import DAY, EARLIEST, Window
from fxflow.fx import calendars
from fxflow.fx.pairs import Pair


@dataclass(frozen=True, kw_only=True)
class Publisher:
    name: str
    title: str
    #: One side of every series. Empty if any pair is a series of its own.
    base: str
    #: Whether a rate is so much of the base for one unit of a currency, as in USDPLN.
    prices_in_base: bool = False
    #: The currencies that it publishes today, and those that it has stopped publishing.
    current: frozenset[str]
    former: frozenset[str] = frozenset()
    first_day: date
    calendar: calendars.Calendar
    frequency: str = "daily"
    #: Whether each rate is set for a period, ahead of it.
    is_ahead: bool = False
    #: How long after a day begins its rate can be final.
    delay: timedelta = timedelta(0)
    #: How late a rate may come out before anything is amiss.
    grace: timedelta = timedelta(0)
    #: How far back a daily sync reads again, for corrections.
    lookback: timedelta = timedelta(days=7)
    #: An official rate is right by definition, however far it moves.
    is_official: bool = True
    terms: str
    attribution: str

    @property
    def currencies(self) -> frozenset[str]:
        return self.current | self.former

    def may_publish(self, pair: Pair) -> bool:
        return all(code in self.current or code in self.former for code in pair)

    def series(self, pair: Pair) -> tuple[Pair, ...]:
        """The series to store so that `pair` can be priced."""
        if not self.base:
            return (pair,)
        return tuple(self.series_of(code) for code in pair if code != self.base)

    def series_of(self, currency: str) -> Pair:
        return Pair(currency, self.base) if self.prices_in_base else Pair(self.base, currency)

    def currency_of(self, series: Pair) -> str:
        return series.base if self.prices_in_base else series.quote

    def is_open(self, series: Pair, day: date) -> bool:
        """Whether a rate is sure to be published for this day."""
        return self.calendar(series, day) is True

    def is_closed(self, series: Pair, day: date) -> bool:
        """Whether it is sure that none will be."""
        return self.calendar(series, day) is False

    def open_days(self, series: Pair, window: Window) -> list[date]:
        return [day for day in window if self.is_open(series, day)]

    def through_closed_days(self, series: Pair, day: date, limit: date) -> date:
        """`day`, or the last of the closed days that follow it, for which no rate is owed."""
        while day < limit and not self.is_open(series, day + DAY):
            day += DAY
        return day

    def is_stale(self, series: Pair, covered_through: date, today: date) -> bool:
        """Whether a sync run once a day would have covered more by now."""
        due = today - self.delay - self.grace - DAY
        return self.through_closed_days(series, covered_through, due) < due


def _codes(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: The circulating currencies that some source here publishes.
WORLD = _codes(
    "AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD "
    "CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS "
    "GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KRW "
    "KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN "
    "NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG "
    "SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD "
    "UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG"
)
UNCONFIRMED = "Terms of reuse are unconfirmed."

ECB = Publisher(
    name="ecb",
    title="European Central Bank",
    base="EUR",
    current=_codes(
        "AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF IDR ILS INR ISK JPY KRW MXN MYR NOK NZD PHP "
        "PLN RON SEK SGD THB TRY USD ZAR"
    ),
    former=_codes("BGN CYP EEK HRK LTL LVL MTL ROL RUB SIT SKK TRL"),
    first_day=date(1999, 1, 1),
    calendar=calendars.TARGET,
    terms="Free to reuse, naming the source. For information only.",
    attribution="Source: European Central Bank",
)
GOOGLEFINANCE = Publisher(
    name="googlefinance",
    title="Google Finance",
    base="",
    current=frozenset(minor_units()),
    first_day=EARLIEST,
    calendar=calendars.markets,
    delay=DAY,
    is_official=False,
    terms="Not for professional use, and not to be stored.",
    attribution="Source: Google Finance",
)
BDI = Publisher(
    name="bdi",
    title="Banca d'Italia",
    base="EUR",
    current=WORLD - _codes("BYN IRR RUB") | {"XDR"},
    former=_codes("BYN IRR RUB").union(WITHDRAWN) - _codes("CUC"),
    first_day=date(1999, 1, 1),
    calendar=calendars.ITALY,
    terms=f"Indicative, and not a benchmark. {UNCONFIRMED}",
    attribution="Source: Banca d'Italia",
)
INFOREURO = Publisher(
    name="inforeuro",
    title="InforEuro",
    base="EUR",
    current=WORLD - {"SVC"},
    former=frozenset({"SVC", *WITHDRAWN}),
    first_day=date(1999, 1, 1),  # Earlier rates are for the ECU.
    calendar=calendars.months,
    frequency="monthly",
    is_ahead=True,
    terms=f"The European Commission's accounting rates. {UNCONFIRMED}",
    attribution="Source: European Commission, InforEuro",
)
HMRC = Publisher(
    name="hmrc",
    title="HMRC",
    base="GBP",
    current=WORLD - _codes("AFN FKP GIP IRR NAD SHP SSP STN SYP TJS XCG"),
    former=_codes("BGN HRK SLL STD ZWL"),
    first_day=date(2021, 1, 1),
    calendar=calendars.months,
    frequency="monthly",
    is_ahead=True,
    terms="Open Government Licence v3.0.",
    attribution="Source: HM Revenue & Customs, under the Open Government Licence v3.0",
)
NBP = Publisher(
    name="nbp",
    title="Narodowy Bank Polski",
    base="PLN",
    prices_in_base=True,
    current=WORLD - _codes("BMD BTN FKP KYD SHP") | {"XDR"},
    former=frozenset(WITHDRAWN) - _codes("AOR BYB CUC ECS TJR"),
    first_day=date(2002, 1, 1),
    calendar=calendars.nbp_tables,
    frequency="daily (table A), weekly (table B)",
    terms=UNCONFIRMED,
    attribution="Source: Narodowy Bank Polski",
)
BOC = Publisher(
    name="boc",
    title="Bank of Canada",
    base="CAD",
    prices_in_base=True,
    current=_codes(
        "AUD BRL CAD CHF CNY EUR GBP HKD IDR INR JPY KRW MXN NOK NZD PEN RUB SAR SEK SGD TRY TWD "
        "USD ZAR"
    ),
    former=_codes("MYR THB VND"),
    first_day=date(2017, 1, 1),
    calendar=calendars.CANADA,
    terms="Name the source, flag changes, and tell paying customers that it is free at source.",
    attribution="Source: Bank of Canada, which gives these rates free of charge",
)
TREASURY = Publisher(
    name="treasury",
    title="US Treasury",
    base="USD",
    current=WORLD - _codes("AWG BTN FKP GIP MOP PAB SHP SVC XPF"),
    former=_codes("ANG AZM BYR CUC GHC MOP MRO ROL SLL STD SVC TMM TRL VEF ZMK ZWL").union(
        EURO_RATES
    ),
    first_day=date(2001, 3, 31),
    calendar=calendars.quarter_ends,
    frequency="quarterly",
    is_ahead=True,
    grace=timedelta(days=15),
    lookback=timedelta(days=123),  # Amendments are filed under the quarter's first day.
    terms="Free for any use.",
    attribution="Source: US Department of the Treasury, Reporting Rates of Exchange",
)
CNB = Publisher(
    name="cnb",
    title="Czech National Bank",
    base="CZK",
    prices_in_base=True,
    current=ECB.current | {"XDR"},
    former=ECB.former.union(EURO_RATES),
    first_day=date(1993, 1, 1),  # Earlier rates are in Czechoslovak koruna.
    calendar=calendars.CZECHIA,
    terms=UNCONFIRMED,
    attribution="Source: Czech National Bank",
)
NORGES = Publisher(
    name="norges",
    title="Norges Bank",
    base="NOK",
    prices_in_base=True,
    current=ECB.current | _codes("BDT BYN MMK PKR TWD VND XDR"),
    former=ECB.former.union(EURO_RATES),
    first_day=date(1999, 1, 1),
    calendar=calendars.NORWAY,
    terms="May be copied unchanged, naming the source.",
    attribution="Source: Norges Bank",
)
PTAX = Publisher(
    name="ptax",
    title="Banco Central do Brasil",
    base="BRL",
    prices_in_base=True,
    current=_codes("AUD BRL CAD CHF DKK EUR GBP JPY NOK SEK USD"),
    first_day=date(2000, 1, 1),
    calendar=calendars.BRAZIL,
    terms="Open Database Licence, which is unconfirmed.",
    attribution="Source: Banco Central do Brasil, PTAX closing selling rate",
)

PUBLISHERS = {
    each.name: each
    for each in (ECB, GOOGLEFINANCE, BDI, INFOREURO, HMRC, NBP, BOC, TREASURY, CNB, NORGES, PTAX)
}
