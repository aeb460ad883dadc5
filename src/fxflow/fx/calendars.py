"""The days on which each publisher gives a rate."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache

from fxflow.currencies import CRYPTO
from fxflow.days import DAY
from fxflow.fx.pairs import Pair

#: Whether a series has a rate dated that day, or None if that is not sure.
Calendar = Callable[[Pair, date], bool | None]

MONDAY, WEDNESDAY, SATURDAY = 0, 2, 5


@dataclass(frozen=True)
class BusinessDays:
    """Today's holidays, applied to all years: a rate on one of them is kept, only never owed."""

    #: As MM-DD, or YYYY-MM-DD for one year alone.
    holidays: str
    #: Holidays, in days after Easter Sunday.
    from_easter: tuple[int, ...]
    other_holidays: Callable[[int], Iterable[date]] = lambda year: ()
    #: Days that may or may not have a rate, as MM-DD.
    doubtful: str = ""

    def __call__(self, series: Pair, day: date) -> bool | None:
        return day.weekday() < SATURDAY and _exceptions(self, day.year).get(day, True)


@cache
def _exceptions(calendar: BusinessDays, year: int) -> dict[date, bool | None]:
    from dateutil.easter import easter

    def dates(text: str) -> list[date]:
        return [date.fromisoformat(f"{year}-{each}"[-10:]) for each in text.split()]

    closed = [
        *dates(calendar.holidays),
        *(easter(year) + offset * DAY for offset in calendar.from_easter),
        *calendar.other_holidays(year),
    ]
    return dict.fromkeys(dates(calendar.doubtful)) | dict.fromkeys(closed, False)


def _canadian_holidays(year: int) -> list[date]:
    """Those that fall on a Monday, and those that move to the next free weekday."""
    weeks = (date(year, *start) for start in ((2, 15), (5, 18), (8, 1), (9, 1), (10, 8)))
    found = [start + (MONDAY - start.weekday()) % 7 * DAY for start in weeks]
    for month_and_day in ((1, 1), (7, 1), (9, 30), (11, 11), (12, 25), (12, 26)):
        day = date(year, *month_and_day)
        while day.weekday() >= SATURDAY or day in found:
            day += DAY
        found.append(day)
    return found


TARGET = BusinessDays("01-01 05-01 12-25 12-26 1999-12-31 2001-12-31", (-2, 1))
ITALY = BusinessDays(
    TARGET.holidays, TARGET.from_easter, doubtful="01-06 04-25 06-02 08-15 10-04 11-01 12-08"
)
POLAND = BusinessDays(
    "01-01 01-06 05-01 05-03 08-15 11-01 11-11 12-24 12-25 12-26 2005-04-08 2018-11-12", (1, 60)
)
CANADA = BusinessDays("", (-2,), _canadian_holidays)
CZECHIA = BusinessDays("01-01 05-01 05-08 07-05 07-06 09-28 10-28 11-17 12-24 12-25 12-26", (-2, 1))
NORWAY = BusinessDays("01-01 05-01 05-17 12-25 12-26", (-3, -2, 1, 39, 50), doubtful="12-24 12-31")
BRAZIL = BusinessDays(
    "01-01 04-21 05-01 09-07 10-12 11-02 11-15 11-20 12-25", (-48, -47, -2, 60), doubtful="12-31"
)

#: The first whole year that each of today's currencies spent in NBP's table A.
IN_TABLE_A_SINCE = {
    code: year
    for year, codes in {
        2002: "AUD CAD CHF CZK DKK EUR GBP HUF JPY NOK PLN SEK USD XDR",
        2003: "HKD UAH ZAR",
        2008: "BRL CNY IDR ISK KRW MXN MYR NZD PHP RON SGD THB TRY",
        2012: "CLP ILS INR",
    }.items()
    for code in codes.split()
}


def is_in_table_a(currency: str, day: date) -> bool:
    return day.year >= IN_TABLE_A_SINCE.get(currency, date.max.year)


def nbp_tables(series: Pair, day: date) -> bool | None:
    """Table B comes out on Wednesday or the last working day before, and did less often once."""
    if not POLAND(series, day):
        return False
    if all(is_in_table_a(currency, day) for currency in series):
        return True
    if day.year < 2008:
        return None
    until_wednesday = range(1, (WEDNESDAY - day.weekday()) % 7 + 1)
    if any(POLAND(series, day + ahead * DAY) for ahead in until_wednesday):
        return False
    return day.weekday() == WEDNESDAY or None


def markets(series: Pair, day: date) -> bool:
    if any(currency in CRYPTO for currency in series):
        return True
    return day.weekday() < SATURDAY and (day.month, day.day) not in ((1, 1), (12, 25))


def months(series: Pair, day: date) -> bool:
    return day.day == 1


def quarter_ends(series: Pair, day: date) -> bool | None:
    """An amendment may take effect on any other day."""
    return (day.month, day.day) in ((3, 31), (6, 30), (9, 30), (12, 31)) or None
