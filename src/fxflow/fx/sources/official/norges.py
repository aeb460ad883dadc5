"""Norges Bank's daily rates, from its SDMX API."""

import csv
from collections.abc import Mapping

import httpx

from fxflow.days import Window
from fxflow.fx.publishers import NORGES
from fxflow.fx.sources.official.asking import Ranges, span
from fxflow.fx.sources.official.table import Row, iso_day
from fxflow.fx.sources.site import Site

#: Business days, every currency, in kroner, spot.
PATH = "api/data/EXR/B..NOK.SP"


def rows(site: Site, wanted: Mapping[str, Window]) -> list[Row]:
    def ask(window: Window) -> list[Row]:
        query = {"format": "csvdata", "startPeriod": window.start, "endPeriod": window.end}
        return site.get(PATH, query, read, read_error=_no_results)

    return Ranges(NORGES).rows(ask, span(wanted))


def read(content: bytes) -> list[Row]:
    table = csv.DictReader(content.decode("utf-8-sig").splitlines())
    if "OBS_VALUE" not in (table.fieldnames or ()):
        raise ValueError("Not the table of rates")
    return [
        Row(
            row["BASE_CUR"],
            iso_day(row["TIME_PERIOD"]),
            None if row["OBS_VALUE"] in ("", "NaN") else row["OBS_VALUE"],
            f"{10 ** int(row['UNIT_MULT'])}",
        )
        for row in table
    ]


def _no_results(reply: httpx.Response) -> list[Row] | None:
    return [] if reply.status_code == 404 and 'code="100"' in reply.text else None
