"""The authorities that set rates for a month or a quarter."""

import re
import tomllib
from datetime import date
from importlib.resources import files

from tests.standins.http import Response
from tests.standins.publishers.daily import given
from tests.standins.publishers.site import DAY, PublisherSite, json_with_numbers


def month_end(first):
    return (first + 31 * DAY).replace(day=1) - DAY


class InforEuro(PublisherSite):
    name = "inforeuro"
    API = "/budg/inforeuro/api/public/"

    def answer(self, request):
        if request.path.startswith(self.API + "currencies/"):
            return self.history(request.path[-3:])
        if request.path != self.API + "monthly-rates":
            return self.failure(404)
        first = date(*map(int, given(request, "year", "month")), 1)
        if not self.days(first, first):
            return Response({"code": 5, "exception": "Exception", "message": "No rates"}, 500)
        return json_with_numbers(
            [
                {"isoA3Code": code.replace("ZWG", "ZIG"), "value": f"#{text}", "comment": None}
                for code, text in [("EUR", "1"), *self.table(first)]
            ]
        )

    def history(self, label):
        code = label.replace("ZIG", "ZWG")
        if code not in self.currencies or label == "ZWG":
            return Response({"code": 1, "exception": "Exception", "message": "Bad input"}, 500)
        last = self.out_through or self.market.today
        firsts = (date(year, n, 1) for year in range(1998, last.year + 1) for n in range(1, 13))
        return json_with_numbers(
            [
                {
                    "currencyIso": label,
                    "refCurrencyIso": "EUR" if first.year >= 1999 else "XEU",
                    "amount": f"#{text}",
                    "dateStart": f"{first:%d/%m/%Y}",
                    "dateEnd": f"{month_end(first):%d/%m/%Y}",
                }
                for first in sorted(firsts, reverse=True)
                if first <= last
                for text in self.texts(code, first)
            ]
        )


class Hmrc(PublisherSite):
    name = "hmrc"

    def answer(self, request):
        path = re.fullmatch(
            r"/uk/api/exchange_rates/files/monthly_xml_(\d+)-(\d+).xml", request.path
        )
        first = path and date(int(path[1]), int(path[2]), 1)
        if not first or not self.days(first, first):
            return self.failure(404)
        countries = "".join(
            f"<exchangeRate><countryName>Land</countryName><currencyCode>{code}</currencyCode>"
            f"<rateNew>{text}</rateNew></exchangeRate>"
            for code, text in self.table(first, [*self.currencies, "EUR", "USD"])
        )
        period = f"{first:%d/%b/%Y} to {month_end(first):%d/%b/%Y}"
        return Response(
            f'<exchangeRateMonthList Period="{period}">{countries}</exchangeRateMonthList>'.encode()
        )


class Treasury(PublisherSite):
    """An edit on a day that ends no quarter is an amendment."""

    name = "treasury"
    FIELDS = ("record_date", "effective_date", "country_currency_desc", "exchange_rate")

    def __init__(self, market):
        super().__init__(market)
        naming = tomllib.loads((files("fxflow.fx.sources.official") / "treasury.toml").read_text())
        self.labels = {code: labels[0].title() for code, labels in naming["labels"].items()}
        self.first_days |= naming["from"]
        self.last_days |= naming["through"]
        self.largest_page = 10_000
        #: More rows, as values of FIELDS.
        self.others = []

    def has_rates(self, code, day):
        return self.publisher.is_open(None, day) or (code, day) in self.edits

    def rows(self, since):
        quarters = self.days(since, date.max, "")
        for recorded in quarters:
            for code, text in self.table(recorded):
                yield str(recorded), str(recorded), self.labels[code], text
        for code, day in self.edits:
            if day not in quarters and (before := [each for each in quarters if each < day]):
                for text in self.texts(code, day):
                    yield str(before[-1]), str(day), self.labels[code], text
        yield from (row for row in self.others if row[0] >= str(since))

    def answer(self, request):
        if not request.path.endswith("/v1/accounting/od/rates_of_exchange"):
            return self.failure(404)
        fields, since, size, number = given(
            request, "fields", "filter", "page[size]", "page[number]"
        )
        assert set(fields.split(",")) == set(self.FIELDS), "The real server would add rates up"
        rows = sorted(self.rows(date.fromisoformat(since.removeprefix("record_date:gte:"))))
        size, number = min(int(size), self.largest_page), int(number)
        page = rows[(number - 1) * size : number * size]
        pages = -(-len(rows) // size)
        return Response(
            {
                "data": [dict(zip(self.FIELDS, row, strict=True)) for row in page],
                "meta": {"count": len(page), "total-count": len(rows), "total-pages": pages},
                "links": {"next": None if number == pages else f"&page%5Bnumber%5D={number + 1}"},
            }
        )
