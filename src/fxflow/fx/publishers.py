"""What each source publishes, and on which days."""

import re
from abc import ABC, abstractmethod
from datetime import date, timedelta

from fxflow.currencies import CRYPTO
from fxflow.days import DAY, EARLIEST, Window
from fxflow.fx.pairs import Pair


class Publisher(ABC):
    name: str
    first_day: date
    #: How long after a day begins its rate can be final.
    delay: timedelta
    #: An official rate is right by definition, however far it moves.
    is_official: bool

    @abstractmethod
    def series(self, pair: Pair) -> tuple[Pair, ...]:
        """The series to store so that `pair` can be priced."""

    @abstractmethod
    def is_open(self, series: Pair, day: date) -> bool:
        """Whether a rate is sure to be published for this day."""

    def may_publish(self, pair: Pair) -> bool:
        return True

    def open_days(self, series: Pair, window: Window) -> list[date]:
        return [day for day in window if self.is_open(series, day)]

    def through_closed_days(self, series: Pair, day: date, limit: date) -> date:
        """`day`, or the last of the closed days that follow it, for which no rate is owed."""
        while day < limit and not self.is_open(series, day + DAY):
            day += DAY
        return day

    def is_stale(self, series: Pair, covered_through: date, today: date) -> bool:
        """Whether a sync run once a day would have covered more by now."""
        due = today - self.delay - DAY
        return self.through_closed_days(series, covered_through, due) < due


class Ecb(Publisher):
    name = "ecb"
    first_day = date(1999, 1, 1)
    delay = timedelta(0)
    is_official = True
    currencies = frozenset(
        re.findall(
            r"\w+",
            "AUD BGN BRL CAD CHF CNY CYP CZK DKK EEK EUR GBP HKD HRK HUF IDR ILS INR ISK JPY KRW "
            "LTL LVL MTL MXN MYR NOK NZD PHP PLN ROL RON RUB SEK SGD SIT SKK THB TRL TRY USD ZAR",
        )
    )

    def may_publish(self, pair: Pair) -> bool:
        return self.currencies.issuperset(pair)

    def series(self, pair: Pair) -> tuple[Pair, ...]:
        return tuple(Pair("EUR", currency) for currency in pair if currency != "EUR")

    def is_open(self, series: Pair, day: date) -> bool:
        """The TARGET calendar."""
        from dateutil.easter import easter

        holiday = (day.month, day.day) in ((1, 1), (5, 1), (12, 25), (12, 26))
        holiday |= day in (date(1999, 12, 31), date(2001, 12, 31))
        return day.weekday() < 5 and not holiday and (day - easter(day.year)).days not in (-2, 1)


class GoogleFinance(Publisher):
    name = "googlefinance"
    first_day = EARLIEST
    delay = DAY
    is_official = False

    def series(self, pair: Pair) -> tuple[Pair, ...]:
        return (pair,)

    def is_open(self, series: Pair, day: date) -> bool:
        if any(currency in CRYPTO for currency in series):
            return True
        return day.weekday() < 5 and (day.month, day.day) not in ((1, 1), (12, 25))


ECB = Ecb()
GOOGLEFINANCE = GoogleFinance()
PUBLISHERS: dict[str, Publisher] = {each.name: each for each in (ECB, GOOGLEFINANCE)}
