"""Google Sheets v4."""

import random
import re
import time
from collections import defaultdict, deque
from datetime import date, datetime
from itertools import zip_longest

from tests.standins.discovery import DescribedService, unsupported
from tests.standins.display import EPOCH, serial, unformatted, uses_decimal_comma
from tests.standins.edits import Edit, describe_protection, tab_of, tab_properties
from tests.standins.grid import Box
from tests.standins.oauth import ApiError


class Sheets(DescribedService):
    title = "Google Sheets API"
    document = "sheets.v4"

    def __init__(self, drive, market, settle_seconds=0):
        super().__init__()
        self.drive, self.market, self.lock = drive, market, drive.lock
        self.cell_limit = 10_000_000
        self.quota_per_minute = 60
        self.quota_seconds = 60  # A test may shorten the minute.
        self.throttled = 0
        self._recent = defaultdict(deque)

        # What Google does here is unconfirmed, so each can go either way.
        self.paste_keeps_messages = False  # Those of errors.
        self.paste_keeps_formats = True  # The destination's.
        self.refusal_loads_first = True
        self.end_date_included = False

        # These decide a formula's fate when it is written.
        self.settle_seconds = settle_seconds
        self.loading_text = "Loading..."  # Or "#N/A", or "" for a blank cell.
        self.history = "works"  # Or "blocked", "intermittent", "blocked_until_pasted".
        self.blocked_share = 0.3  # Of dated formulas, when intermittent.
        self.random = random.Random(0)
        self.flaky = {}  # How many more formulas fail, by pair.
        self.never_settles = set()
        self.rewrite = None  # Takes a pair and its history of (date, value), and gives another.
        self.formulas_written = []

    def tabs(self, spreadsheet_id):
        return {tab.title: tab for tab in self.drive.files[spreadsheet_id].book.tabs}

    def cells(self, spreadsheet_id):
        return self.drive.files[spreadsheet_id].book.cells

    def displayed(self, spreadsheet_id, a1):
        return self._read(self.drive.files[spreadsheet_id].book, a1, {}).get("values", [])

    def edit(self, spreadsheet_id, requests):
        """A batchUpdate by the owner, whom no protection stops."""
        body = self.api.check({"requests": requests}, {"$ref": "BatchUpdateSpreadsheetRequest"}, "")
        with self.lock:
            file = self.drive.files[spreadsheet_id]
            return self._apply(file, file.owner, body["requests"])

    def put(self, spreadsheet_id, title, rows, formats=()):
        """Fills a tab from A1, adding it if need be. `formats`: a numberFormat by column index."""
        if title not in self.tabs(spreadsheet_id):
            size = {"rowCount": max(1000, len(rows)), "columnCount": max([26, *map(len, rows)])}
            properties = {"title": title, "gridProperties": size}
            self.edit(spreadsheet_id, [{"addSheet": {"properties": properties}}])
        with self.lock:
            file = self.drive.files[spreadsheet_id]
            edit = Edit(self, file, file.owner)
            tab = edit.book.tab(self.tabs(spreadsheet_id)[title].id)
            _enter(edit, tab, 0, 0, rows)
            for column, given in dict(formats).items():
                box = Box(0, tab.height, column, column + 1)
                tab.format(box, (given["type"], given.get("pattern")))
            edit.commit()

    def serve(self, request, caller):
        kind = "Read" if request.method == "GET" else "Write"
        with self.lock:
            recent, now = self._recent[caller.email, kind], time.monotonic()
            while recent and recent[0] <= now - self.quota_seconds:
                recent.popleft()
            if self.quota_per_minute is not None and len(recent) >= self.quota_per_minute:
                self.throttled += 1
                message = (
                    f"Quota exceeded for quota metric '{kind} requests' and limit"
                    f" '{kind} requests per minute per user' of service 'sheets.googleapis.com'."
                )
                return self.error(429, message, detail="RATE_LIMIT_EXCEEDED")
            recent.append(now)
        return super().serve(request, caller)

    def error(self, *arguments, **keywords):
        response = super().error(*arguments, **keywords)
        del response.body["error"]["errors"]  # Only the older APIs send this list.
        return response

    def spreadsheets_get(self, email, parameters, body):
        if parameters.get("includeGridData") or "ranges" in parameters:
            raise unsupported("grid data")
        file = self._open(email, parameters, "reader")
        book = file.book

        def metadata(sheet_id):
            return [item for item in book.metadata if tab_of(item) == sheet_id]

        tabs = [
            _present(
                properties=tab_properties(book, tab),
                protectedRanges=[describe_protection(one, file, email) for one in tab.protections],
                developerMetadata=metadata(tab.id),
            )
            for tab in book.tabs
        ]
        return _present(
            spreadsheetId=file.id,
            spreadsheetUrl=f"https://docs.google.com/spreadsheets/d/{file.id}/edit",
            properties=book.properties | {"title": file.name},
            sheets=tabs,
            developerMetadata=metadata(None),
        )

    def spreadsheets_batchUpdate(self, email, parameters, body):  # noqa: N802
        file = self._open(email, parameters, "writer")
        if not body.get("requests"):
            raise ApiError(400, "Must specify at least one request.")
        reply = {"spreadsheetId": file.id, "replies": self._apply(file, email, body["requests"])}
        if body.get("includeSpreadsheetInResponse"):
            reply["updatedSpreadsheet"] = self.spreadsheets_get(email, parameters, {})
        return reply

    def values_get(self, email, parameters, body):
        book = self._open(email, parameters, "reader").book
        return self._read(book, parameters["range"], parameters)

    def values_batchGet(self, email, parameters, body):  # noqa: N802
        file = self._open(email, parameters, "reader")
        ranges = [self._read(file.book, a1, parameters) for a1 in parameters.get("ranges", [])]
        return _present(spreadsheetId=file.id, valueRanges=ranges)

    def values_update(self, email, parameters, body):
        edit = Edit(self, self._open(email, parameters, "writer"), email)
        if parameters.get("valueInputOption") not in ("RAW", "USER_ENTERED"):
            raise ApiError(400, "'valueInputOption' is required but not specified")
        rows = body.get("values", [])
        if body.get("majorDimension") == "COLUMNS":
            rows = list(zip_longest(*rows))
        if parameters["valueInputOption"] == "USER_ENTERED":
            rows = [[_parse(value, edit.book.locale) for value in row] for row in rows]
        tab, room = edit.book.find(parameters["range"])
        height, width = len(rows), max(map(len, rows), default=0)
        box = Box(room.top, room.top + height, room.left, room.left + width)
        if box & tab.whole != box:
            raise tab.exceeded(box)
        if ":" in parameters["range"] and box & room != box:
            raise ApiError(
                400, f"Requested writing within range [{tab.a1(room)}], but went beyond."
            )
        edit.guard(tab, box)
        _enter(edit, tab, box.top, box.left, rows)
        edit.commit()
        return {
            "spreadsheetId": edit.file.id,
            "updatedRange": tab.a1(box),
            "updatedRows": height,
            "updatedColumns": width,
            "updatedCells": sum(map(len, rows)),
        }

    def _open(self, email, parameters, role):
        if (file := self.drive.files.get(parameters["spreadsheetId"])) is None:
            raise ApiError(404)
        if not self.drive.can(file, email, role):
            raise ApiError(403)
        return file

    def _apply(self, file, email, requests):
        edit = Edit(self, file, email)
        replies = [edit.apply(index, request) for index, request in enumerate(requests)]
        edit.commit()
        return replies

    def _read(self, book, a1, options):
        tab, box = book.find(a1)
        box = tab.clip(box)
        rendering = options.get("valueRenderOption", "FORMATTED_VALUE")
        indexes = range(box.left, box.right)
        if rendering == "FORMATTED_VALUE":
            lines = [tab.texts(index, box.top, box.bottom, book.locale) for index in indexes]
        elif rendering == "FORMULA" or options.get("dateTimeRenderOption") == "FORMATTED_STRING":
            raise unsupported("that way of rendering")
        else:
            columns = (tab.values(index, box.top, box.bottom) for index in indexes)
            lines = [list(map(unformatted, column)) for column in columns]
        lines = _trim([_trim(column, "") for column in lines], [])
        dimension = "COLUMNS" if options.get("majorDimension") == "COLUMNS" else "ROWS"
        if dimension == "ROWS":
            lines = [_trim(list(row), "") for row in zip_longest(*lines, fillvalue="")]
        return _present(range=tab.a1(box), majorDimension=dimension, values=lines)


class FormulaText(str):
    """Text that is to be evaluated: raw text may begin with an equals sign too."""


def _parse(value, locale):
    """What Sheets makes of text that is typed into a cell."""
    if not isinstance(value, str):
        return value
    if value.startswith("="):
        return FormulaText(value)
    point = "," if uses_decimal_comma(locale) else r"\."
    if re.fullmatch(rf"-?\d+({point}\d+)?([eE][-+]?\d+)?", value):
        return float(value.replace(",", "."))
    if re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])-[0-3]\d", value):
        return date.fromisoformat(value)
    return {"TRUE": True, "FALSE": False}.get(value.upper(), value.removeprefix("'"))


def _enter(edit, tab, top, left, rows):
    for row, values in enumerate(rows, top):
        for column, value in enumerate(values, left):
            cell = Box(row, row + 1, column, column + 1)
            if isinstance(value, datetime):
                tab.format(cell, ("DATE_TIME", "yyyy-mm-dd hh:mm:ss"))
                value = (value.replace(tzinfo=None) - EPOCH).total_seconds() / 86400
            elif isinstance(value, date):
                tab.format(cell, ("DATE", "yyyy-mm-dd"))
                value = serial(value)
            elif type(value) is int:
                value = float(value)
            if value is not None:
                edit.put(tab, row, column, value, isinstance(value, FormulaText))


def _trim(items, empty):
    while items and items[-1] == empty:
        items.pop()
    return items


def _present(**fields):
    return {name: value for name, value in fields.items() if value}
