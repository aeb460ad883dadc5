"""Dates and times as people write them. The order of day and month is decided by column."""

from collections.abc import Collection, Mapping
from datetime import date, datetime
from typing import get_args

import pyarrow as pa
import pyarrow.compute as pc

from fxflow import days
from fxflow.errors import InputError
from fxflow.files.cells import Array, Cells, may_hold
from fxflow.files.date_spellings import TIME, Order, counted_moment, split_time, written_day
from fxflow.files.table import Table

LEADS: dict[Order, str] = {"dmy": "day", "mdy": "month", "ymd": "year"}


class DateColumn:
    def __init__(self, known: Mapping[str, date]) -> None:
        #: Each spelling in the column that is a date, without its time of day.
        self.known = known
        self._spellings = pa.array(list(known), pa.string())
        self._days = pa.array(list(known.values()), pa.date32())

    def days(self, cells: Cells) -> Array:
        """Each cell's day as written, whatever its time and zone. Null if it is not a date."""
        return self._days.take(pc.index_in(_without_time(cells), self._spellings))

    def moments(self, cells: Cells) -> list[datetime | None]:
        """Each cell's time, which has a zone only if the cell gives one."""
        return [self._moment(text or "") for text in cells.text.to_pylist()]

    def _moment(self, text: str) -> datetime | None:
        spelling, clock = split_time(text)
        if spelling not in self.known or clock is None:
            return None
        return counted_moment(text) or datetime.combine(self.known[spelling], clock)


def date_column(table: Table, position: int, order: Order | None = None) -> DateColumn:
    """Decide how a column's dates are written, or stop where its cells do not."""
    table.require_calculated(position)
    if order not in (None, *get_args(Order)):
        raise InputError(f"{order!r} is not an order. Use --date-order dmy or --date-order mdy.")
    spellings: set[str] = set()
    for cells in table.column(position):
        spellings.update(filter(None, _without_time(cells).unique().to_pylist()))
    known = {text: day for text in spellings if (day := _iso_day(text))}
    if others := spellings - known.keys():
        known |= _read(others, order) if order else _settle(others, table, position)
    # Among written dates, a bare number is more likely a slip than a count of days.
    counted = {} if known else {text: counted_moment(text) for text in others}
    return DateColumn(known | {text: moment.date() for text, moment in counted.items() if moment})


def _without_time(cells: Cells) -> Array:
    text = cells.text
    return pc.replace_substring_regex(text, TIME, "") if may_hold(text, ":") else text


def _iso_day(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text[4:8:3] == "--" else None
    except ValueError:
        return None


def _read(spellings: Collection[str], order: Order) -> dict[str, date]:
    return {text: day for text in spellings if (day := written_day(text, order))}


def _settle(spellings: Collection[str], table: Table, position: int) -> dict[str, date]:
    readings = {order: _read(spellings, order) for order in LEADS}
    dates = readings["dmy"].keys() | readings["mdy"].keys()
    # 24/03/15 may start with its year, but not if that puts it in the future.
    if any(
        day > days.today() and day != readings["dmy"].get(text)
        for text, day in readings["ymd"].items()
    ):
        del readings["ymd"]
    fitting = {order: found for order, found in readings.items() if found.keys() >= dates}

    def first_of(texts: Collection[str]) -> str:
        wanted = pa.array(list(texts), pa.string())
        return table.quote(position, lambda cells: pc.is_in(_without_time(cells), wanted))

    where = f"In column {table.header[position]!r} of {table.name}"
    if not fitting:
        raise InputError(
            f"{where}, {first_of(dates - readings['mdy'].keys())} has the day first, but "
            f"{first_of(dates - readings['dmy'].keys())} has the month first. Correct the file, "
            "or choose with --date-order dmy or --date-order mdy."
        )
    if unclear := [text for text in dates if len({each[text] for each in fitting.values()}) > 1]:
        raise InputError(
            f"{where}, {first_of(unclear)} could start with the "
            f"{' or the '.join(LEADS[order] for order in fitting)}, and no other cell settles it. "
            f"Add {' or '.join(f'--date-order {order}' for order in fitting)}."
        )
    return max(fitting.values(), key=len)
