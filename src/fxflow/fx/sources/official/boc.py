"""The Bank of Canada's daily rates, from its Valet API."""

from collections.abc import Mapping

from fxflow.days import Window
from fxflow.fx.publishers import BOC
from fxflow.fx.sources.official.asking import Ranges, span
from fxflow.fx.sources.official.table import Row, from_json, iso_day
from fxflow.fx.sources.site import Site

PATH = "valet/observations/group/FX_RATES_DAILY/json"
CODES = {f"FX{code}CAD": code for code in BOC.currencies}


def rows(site: Site, wanted: Mapping[str, Window]) -> list[Row]:
    def ask(window: Window) -> list[Row]:
        return site.get(PATH, {"start_date": window.start, "end_date": window.end}, read)

    return Ranges(BOC).rows(ask, span(wanted))


def read(content: bytes) -> list[Row]:
    return [
        Row(CODES[series], iso_day(day["d"]), cell["v"] or None)
        for day in from_json(content)["observations"]
        for series, cell in day.items()
        if series in CODES
    ]
