"""HMRC's monthly rates, from a file for each month."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial
from xml.etree import ElementTree

import httpx
from dateutil.parser import parse

from fxflow.days import Window
from fxflow.fx.sources.official.asking import may_be_unpublished, months, span
from fxflow.fx.sources.official.table import Row
from fxflow.fx.sources.site import Site, UnreadableError

FILES = "uk/api/exchange_rates/files"
#: What a label really held. ECS (the dollar's rate) and VEF (100,000 times the bolívar's) are not
#: among HMRC's currencies in `publishers`, so their rows are never wanted.
CODES = {"ZIG": "ZWG", "VED": "VES"}
CODES_FOR_A_MONTH = {
    ("SLE", date(2022, 11, 1)): "SLL",
    ("SLL", date(2023, 2, 1)): "SLE",
    ("HRK", date(2023, 2, 1)): None,  # The euro's rate.
}


def rows(site: Site, wanted: Mapping[str, Window]) -> Iterator[Row]:
    for month in months(span(wanted)):
        path = f"{FILES}/monthly_xml_{month.start.year}-{month.start.month}.xml"
        unpublished = partial(_unpublished, month)
        if not (table := site.get(path, {}, partial(read, month), read_error=unpublished)):
            return
        yield from table


def read(month: Window, content: bytes) -> list[Row]:
    """XML, with a row for each country."""
    table = ElementTree.fromstring(content)
    period = table.attrib["Period"]
    if Window(*(parse(each).date() for each in period.split(" to "))) != month:
        raise UnreadableError(f"the rates of {period}")
    if not len(table):
        raise UnreadableError("a file with no rates")
    found = []
    for country in table:
        fields = {each.tag: (each.text or "").strip() for each in country}
        label = fields["currencyCode"]
        if code := CODES_FOR_A_MONTH.get((label, month.start), CODES.get(label, label)):
            found.append(Row(code, month.start, fields["rateNew"] or None, through=month.end))
    return found


def _unpublished(month: Window, reply: httpx.Response) -> list[Row] | None:
    return [] if reply.status_code == 404 and may_be_unpublished(month) else None
