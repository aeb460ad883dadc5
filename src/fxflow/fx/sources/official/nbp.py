"""Narodowy Bank Polski's mid rates: table A each day, and table B each week."""

from collections.abc import Iterator, Mapping
from datetime import date

import httpx

from fxflow.currencies import EURO_RATES
from fxflow.days import Window
from fxflow.fx.calendars import IN_TABLE_A_SINCE, is_in_table_a
from fxflow.fx.sources.official.asking import pieces, span
from fxflow.fx.sources.official.table import Row, from_json, iso_day
from fxflow.fx.sources.site import Site

LONGEST_RANGE = 93
ONCE_IN_TABLE_A = {"RUB", *EURO_RATES}


def rows(site: Site, wanted: Mapping[str, Window]) -> Iterator[Row]:
    for part in pieces(span(wanted), LONGEST_RANGE):
        codes = [code for code, window in wanted.items() if window.overlap(part)]
        # Currencies move between the tables, so B is read for all but those sure to be in A.
        only_a = all(is_in_table_a(code, part.start) for code in codes)
        only_b = not any(code in IN_TABLE_A_SINCE or code in ONCE_IN_TABLE_A for code in codes)
        for table in "A" if only_a else "B" if only_b else "AB":
            path = f"api/exchangerates/tables/{table}/{part.start}/{part.end}/"
            yield from site.get(path, {"format": "json"}, read, read_error=_no_tables)


def read(content: bytes) -> list[Row]:
    return [
        Row(code, day, each["mid"])
        for table in from_json(content)
        for day in [iso_day(table["effectiveDate"])]
        for each in table["rates"]
        if (code := _code(each["code"], day))
    ]


def _code(label: str, day: date) -> str | None:
    """Before 2020 ZWL held a rate for no unit in use, and from May 2024 that of ZWG."""
    if label != "ZWL" or date(2020, 1, 8) <= day < date(2024, 5, 8):
        return label
    return "ZWG" if day.year >= 2024 else None


def _no_tables(reply: httpx.Response) -> list[Row] | None:
    """A range that has tables sometimes gets a 404 too, but as a web page."""
    is_said = reply.status_code == 404 and "Brak danych" in reply.text
    return [] if is_said and "<html" not in reply.text.lower() else None
