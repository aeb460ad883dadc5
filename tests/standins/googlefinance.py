"""The GOOGLEFINANCE function, with values made from the market's rates."""

import math
import re
import time
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property

from tests.standins.display import Error, serial, uses_decimal_comma

DATE = r"DATE\((\d+),(\d+),(\d+)\)"
CALL = re.compile(
    rf'=GOOGLEFINANCE\("CURRENCY:(\w+)"(?:,"(?:price|close)",{DATE},{DATE},"DAILY")?\)', re.I
)
COINS = {"BTC": 30_000, "ETH": 2_000}  # About what they cost in euros.
WEEKEND_CURRENCIES = {"JPY", "NOK"}

PARSE_ERROR = Error("#ERROR!", "Formula parse error.")
INTERNAL_ERROR = Error("#N/A", "Google Finance internal error.")
# Only the first two words of this message are known.
BLOCKED = Error("#N/A", "Historical GOOGLEFINANCE data is not available outside of Sheets.")


@dataclass
class Formula:
    text: str
    columns: list
    ready_at: float = 0
    meanwhile: Error | None = None
    only_when_pasted: bool = False
    refused_at_once: bool = False

    def result(self, *, pasting):
        if self.refused_at_once and not pasting:
            return [[BLOCKED]]
        if time.monotonic() < self.ready_at:
            return [[self.meanwhile]]
        return [[BLOCKED]] if self.only_when_pasted and not pasting else self.columns


class Finance:
    """Works out the formulas of one request, from the market as it is at that moment."""

    def __init__(self, sheets):
        self.sheets = sheets
        self.today = sheets.market.today
        self.flaky = dict(sheets.flaky)
        self.written = []
        self.legs = {}

    def commit(self):
        """A request that was refused must leave no trace."""
        self.sheets.flaky.update(self.flaky)
        self.sheets.formulas_written.extend(self.written)

    def formula(self, text, locale):
        call = CALL.fullmatch(text.replace(";", ",").replace(" ", ""))
        if not call or ("," in text and uses_decimal_comma(locale)):
            return Formula(text, [[PARSE_ERROR]])
        sheets, pair, dated = self.sheets, call[1].upper(), bool(call[2])
        self.written.append((pair, dated))
        if self.flaky.get(pair):
            self.flaky[pair] -= 1
            columns = [[INTERNAL_ERROR]]
        elif not dated:
            columns = self.quote(pair)
        elif sheets.history == "blocked" or (
            sheets.history == "intermittent" and sheets.random.random() < sheets.blocked_share
        ):
            columns = [[BLOCKED]]
        else:
            columns = self.history(pair, _date(*call.group(2, 3, 4)), _date(*call.group(5, 6, 7)))
        wait = math.inf if pair in sheets.never_settles else sheets.settle_seconds
        meanwhile = Error(sheets.loading_text) if sheets.loading_text else None
        only_when_pasted = dated and sheets.history == "blocked_until_pasted"
        is_refused = only_when_pasted or columns == [[BLOCKED]]
        at_once = is_refused and not sheets.refusal_loads_first
        return Formula(text, columns, time.monotonic() + wait, meanwhile, only_when_pasted, at_once)

    def quote(self, pair):
        recent = self.today - timedelta(10)
        rows = self.rows(pair, recent, date.max) or self.rows(pair, date.min, date.max)
        return [[rows[-1][1] if rows else _no_data(pair)]]

    def history(self, pair, start, end):
        rows = self.rows(pair, start, end + timedelta(self.sheets.end_date_included))
        if self.sheets.rewrite:
            rows = [(day, _cell(value)) for day, value in self.sheets.rewrite(pair, rows)]
        if not rows:
            return [[_no_data(pair)]]
        return [["Date", *(_stamp(day) for day, _ in rows)], ["Close", *(row[1] for row in rows)]]

    def rows(self, pair, start, end):
        codes = {pair[:3], pair[3:]}
        if len(codes) < 2 or not codes <= {"EUR", *COINS, *self.sheets.market.currencies}:
            return []
        base, quote = self.leg(pair[:3]), self.leg(pair[3:])
        always, weekends = codes & COINS.keys(), codes & WEEKEND_CURRENCIES
        rows = []
        for day, (weekday, trading, _) in self.calendar.items():
            if start <= day < end and day in base and day in quote:
                rate = quote[day] / base[day]
                if always or trading or (weekends and weekday == 5):
                    rows.append((day, float(f"{rate:.10g}")))
                elif weekends and weekday == 6:  # Trading has begun again by Sunday night.
                    rows.append((day, float(f"{rate * 1.0002:.10g}")))
        return rows

    def leg(self, code):
        """Units for one euro, by day."""
        if code not in self.legs:
            days = self.calendar.items()
            if code in COINS:
                leg = {day: 1 / coin_price(code, day) for day, _ in days}
            elif code == "EUR":
                leg = dict.fromkeys(self.calendar, 1.0)
            else:
                leg = {day: float(rates[code]) for day, (*_, rates) in days if code in rates}
            self.legs[code] = leg
        return self.legs[code]

    @cached_property
    def calendar(self):
        """Every day up to today, with its weekday, whether it trades, and the latest rates."""
        published = self.sheets.market.published()
        first, last = min(published, default=self.today), max(published, default=self.today)
        calendar, rates = {}, {}
        for number in range(first.toordinal(), max(last, self.today).toordinal() + 1):
            day = date.fromordinal(number)
            rates = published.get(day, rates)
            trading = day in published or (day > last and day.weekday() < 5)
            calendar[day] = (day.weekday(), trading, rates)
        return calendar


def coin_price(code, day):
    return COINS[code] * (1.5 + math.sin(day.toordinal() / 200 + ord(code[0])) / 2)


@cache
def _stamp(day):
    return serial(day) + (23 * 60 + 58) / (24 * 60)


def _date(year, month, day):
    """DATE rolls a month or a day that is too large over into the next."""
    years, month = divmod(int(month) - 1, 12)
    return date(int(year) + years, month + 1, 1) + timedelta(int(day) - 1)


def _cell(value):
    if value == "#N/A":
        return INTERNAL_ERROR
    return value if value is None or isinstance(value, str | Error) else float(value)


def _no_data(pair):
    query = f"the query for the symbol: 'CURRENCY:{pair}'"
    return Error("#N/A", f"When evaluating GOOGLEFINANCE, {query} returned no data.")
