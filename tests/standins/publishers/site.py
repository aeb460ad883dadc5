"""What the official sources' stand-ins share: invented rates that agree, and ways to edit them."""

import json
import math
import random
import re
from datetime import date, timedelta
from decimal import Decimal
from functools import cache

from fxflow.currencies import EURO_RATES
from fxflow.fx.publishers import PUBLISHERS
from tests.standins.http import Response, Service
from tests.standins.market import real_history

DAY = timedelta(1)
#: The last day of a former currency that the ECB never had.
LAST_DAYS = {"BYN": date(2022, 3, 1), "IRR": date(2018, 12, 31), "SLL": date(2022, 6, 30)}
LONG_AGO = date(2002, 2, 28)


@cache
def ecb_carried_on():
    """The ECB's rates for every day, each the last that it published or else the first."""
    history = dict(sorted(real_history().items()))
    rates = {code: text for each in reversed(history.values()) for code, text in each.items()}
    return {
        day: (rates := rates | history.get(day, {}))
        for day in days_from(min(history), max(history))
    }


@cache
def ecb_span():
    return min(real_history()), max(real_history())


@cache
def ecb_last_days():
    return {code: day for day, rates in sorted(real_history().items()) for code in rates}


@cache
def dollar_peg(code):
    chance = random.Random(code)
    return 10 ** chance.uniform(-0.5, 4), chance.uniform(0, 6)


def days_from(start, end):
    return map(date.fromordinal, range(start.toordinal(), end.toordinal() + 1))


def json_with_numbers(value):
    """Text marked with # is written as a bare number, with its digits as they are."""
    return Response(re.sub(r'"#(-?[\d.]+)"', r"\1", json.dumps(value)).encode())


class PublisherSite(Service):
    """Subclasses write `answer`, from `rate` and `days`."""

    name = ""

    def __init__(self, market):
        super().__init__()
        self.market = market
        self.publisher = PUBLISHERS[self.name]
        self.currencies = sorted(self.publisher.currencies - {self.publisher.base})
        #: By (currency, day): other text, None for no rate, or a list for several rows.
        self.edits = {}
        #: By currency: the first and the last day with a rate.
        self.first_days = {}
        self.last_days = {
            code: LAST_DAYS.get(code) or ecb_last_days().get(code, LONG_AGO)
            for code in self.publisher.former
        }
        #: The last day, or the first day of the last period, that is out. Today unless set.
        self.out_through = None
        #: A range of more days than this is refused, or cut to its "first" or "last" days.
        self.longest_range = math.inf
        self.keeps = None

    def per_euro(self, code, day):
        if code == "EUR":
            return 1
        first, last = ecb_span()
        known = self.market.days.get(day) or {}
        carried = ecb_carried_on()[min(max(day, first), last)]
        if text := known.get(code) or carried.get(code):
            return float(text)
        if code in EURO_RATES:
            return float(EURO_RATES[code][0])
        level, phase = dollar_peg(code)
        return float(carried["USD"]) * level * (1 + math.sin(phase + day.toordinal() / 90) / 50)

    def rate(self, code, day):
        """The text of one unit's rate, in the publisher's direction, on a day that has rates."""
        if (code, day) in self.edits:
            return self.edits[code, day]
        if not self.first_days.get(code, day) <= day <= self.last_days.get(code, day):
            return None
        rate = self.per_euro(code, day) / self.per_euro(self.publisher.base, day)
        text = f"{1 / rate if self.publisher.prices_in_base else rate:.7g}"
        return format(Decimal(text), "f") if "e" in text else text

    def texts(self, code, day):
        rate = self.rate(code, day)
        return rate if isinstance(rate, list) else [] if rate is None else [rate]

    def table(self, day, currencies=None):
        return [
            (code, text) for code in currencies or self.currencies for text in self.texts(code, day)
        ]

    def has_rates(self, code, day):
        return not self.publisher.is_closed(self.publisher.series_of(code), day)

    def days(self, start, end, code="USD"):
        start = max(start, self.publisher.first_day)
        end = min(end, self.out_through or self.market.today)
        return [day for day in days_from(start, end) if self.has_rates(code, day)]

    def limited(self, start, end):
        """The days that a request for a range gets, or None if it is refused."""
        if (end - start).days >= self.longest_range:
            kept = (self.longest_range - 1) * DAY
            if not self.keeps:
                return None
            start, end = (start, start + kept) if self.keeps == "first" else (end - kept, end)
        return self.days(start, end) if start <= end else None

    def published(self, code, start, end):
        """What a client should find."""
        rates = ((day, self.rate(code, day)) for day in self.days(start, end, code))
        return {day: Decimal(text) for day, text in rates if text}
