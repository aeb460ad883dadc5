"""Banca d'Italia: a table for each day, and a history for each currency."""

import csv
from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial

from fxflow.days import DAY, Window
from fxflow.fx.publishers import BDI
from fxflow.fx.sources.official.asking import Ranges, cheapest_split, span
from fxflow.fx.sources.official.table import Row, from_json, iso_day
from fxflow.fx.sources.site import RefusedError, Site
from fxflow.fx.sync.replies import Refusal, damaged

API = "terzevalute-wf-web/rest/v1.0"
IN_EUROS = {"currencyIsoCode": "EUR", "lang": "en"}
PER_EURO = "Foreign currency amount for 1 Euro."
INVERTED = damaged("a rate that is not an amount for one euro")


def rows(site: Site, wanted: Mapping[str, Window]) -> Iterator[Row]:
    end = span(wanted).end

    def tables_from(start: date) -> int:
        return Window(start, end).days * 5 // 7 + (start <= end)

    histories, split = cheapest_split(wanted, end + DAY, tables_from)
    yield from Ranges(BDI).by_currency(partial(_history, site), histories)
    for day in Window(split, end):
        if not BDI.is_closed(BDI.series_of("USD"), day):
            yield from site.get(f"{API}/dailyRates", {"referenceDate": day} | IN_EUROS, read_day)


def _history(site: Site, currency: str, window: Window) -> list[Row]:
    query = {"startDate": window.start, "endDate": window.end, "baseCurrencyIsoCode": currency}
    read = partial(read_history, currency)
    return site.get(f"{API}/dailyTimeSeries", query | IN_EUROS, read, accept="application/json")


def read_day(content: bytes) -> list[Row]:
    """CSV, with a row for each country."""
    lines = [line for line in content.decode("utf-8-sig").splitlines() if not line.startswith("#")]
    return [
        Row(
            row["ISO Code"],
            iso_day(row["Reference date (CET)"]),
            _rate(row["Rate"], row["Rate convention"]),
        )
        for row in csv.DictReader(lines)
    ]


def read_history(currency: str, content: bytes) -> list[Row]:
    reply = from_json(content)
    count = int(reply["resultsInfo"]["totalRecords"])
    rates = reply["rates"] if count else []
    if len(rates) < count:
        raise RefusedError(
            f"{BDI.title} sent {len(rates)} of its {count} rates for {currency}. Try again later."
        )
    if rates and reply["resultsInfo"]["isoCode"] != currency:
        raise ValueError("Another currency's rates")
    return [
        Row(
            currency,
            iso_day(each["referenceDate"]),
            _rate(each["avgRate"], each["exchangeConvention"]),
        )
        for each in rates
    ]


def _rate(text: str, convention: str) -> str | Refusal | None:
    if text == "N.A.":
        return None
    return text if convention == PER_EURO else INVERTED
