"""Reads the ECB's two file formats."""

import csv
import io
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from xml.etree import ElementTree

from fxflow.days import Window
from fxflow.fx.sources.site import UnreadableError

CUBE = "{http://www.ecb.int/vocabulary/2002-08-01/eurofxref}Cube"
NO_RATE = ("N/A", "")


@dataclass(frozen=True)
class EcbFile:
    days: list[date]
    #: For each currency, its text on each of `days`.
    columns: dict[str, list[str]]

    def __post_init__(self) -> None:
        if not self.days:
            raise UnreadableError("a file with no rates")

    @cached_property
    def span(self) -> Window:
        return Window(min(self.days), max(self.days))

    def observations(self, currency: str, since: date) -> list[tuple[date, Decimal]]:
        cells = zip(self.days, self.columns.get(currency, ()), strict=False)
        return [(day, Decimal(text)) for day, text in cells if day >= since and text not in NO_RATE]


def read_history(content: bytes) -> EcbFile:
    """A zip of one CSV file, with a row for each day and a column for each currency."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        text = archive.read(archive.namelist()[0]).decode("utf-8-sig")
    rows = filter(None, csv.reader(text.splitlines(), skipinitialspace=True))
    columns = {name: cells for name, *cells in zip(*rows, strict=True) if name}
    return EcbFile([date.fromisoformat(day) for day in columns.pop("Date")], columns)


def read_recent(content: bytes) -> EcbFile:
    """XML, with an element for each day and in it one for each currency."""
    (all_days,) = ElementTree.fromstring(content).findall(CUBE)
    columns: dict[str, list[str]] = defaultdict(lambda: [""] * len(all_days))
    for index, day in enumerate(all_days):
        for cell in day:
            columns[cell.attrib["currency"]][index] = cell.attrib["rate"]
    return EcbFile([date.fromisoformat(day.attrib["time"]) for day in all_days], dict(columns))
