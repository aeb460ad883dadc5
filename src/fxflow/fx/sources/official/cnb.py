"""The Czech National Bank's daily fixing, a year at a time."""

from collections.abc import Iterator, Mapping

from fxflow.days import Window
from fxflow.errors import SourceError
from fxflow.fx.publishers import CNB
from fxflow.fx.sources.official.asking import span
from fxflow.fx.sources.official.table import Row, from_json, iso_day
from fxflow.fx.sources.site import Site


def rows(site: Site, wanted: Mapping[str, Window]) -> Iterator[Row]:
    window = span(wanted)
    for year in range(window.start.year, window.end.year + 1):
        fixings = site.get("cnbapi/exrates/daily-year", {"year": year, "lang": "EN"}, read)
        if not fixings and year < window.end.year:
            raise SourceError(f"{CNB.title} sent no rates for {year}. Try again later.")
        yield from fixings


def read(content: bytes) -> list[Row]:
    return [
        Row(each["currencyCode"], iso_day(each["validFor"]), each["rate"], each["amount"])
        for each in from_json(content)["rates"]
    ]
