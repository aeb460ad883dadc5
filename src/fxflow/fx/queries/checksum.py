"""Ties a report to the rates that it shows."""

import hashlib
import re
from collections.abc import Sequence

from fxflow.currencies import parse_currency
from fxflow.days import Period, parse_period
from fxflow.errors import InputError
from fxflow.fx.queries.check import Finding
from fxflow.fx.queries.table import TableRow, rate_table
from fxflow.fx.store.protocol import Warehouse
from fxflow.fx.store.replay import Viewpoint

DIGITS = 32
SPELLING = re.compile(rf"([\w-]+):([A-Za-z]{{3}}):([0-9a-fA-F]{{{DIGITS}}})")


def checksum(rows: Sequence[TableRow], period: Period, target: str) -> str:
    """Of the whole table, less the columns that depend on other periods."""
    lines = [
        f"{row.currency},{row.average:.18f},{row.closing or 0:.18f},{row.source},{row.complete}"
        for row in rows
    ]
    digest = hashlib.sha256("\n".join([f"{period.window},{target}", *lines]).encode())
    return f"{period}:{target}:{digest.hexdigest()[:DIGITS]}"


def verify(warehouse: Warehouse, text: str, year_starts: int, view: Viewpoint) -> list[Finding]:
    if not (match := SPELLING.fullmatch(text.strip())):
        raise InputError(
            f"{text[:60]!r} is not a checksum. Copy all of it from the report, starting with "
            "the period, as in 2024-03:USD:9f2c…"
        )
    period, target = parse_period(match[1], year_starts), parse_currency(match[2])
    now = checksum(rate_table(warehouse, period, target, (), view), period, target)
    if now.endswith(match[3].lower()):
        return []
    detail = f"the rates are not those of that report; they now give {now}"
    return [Finding(target, "checksum", period.window.start, period.window.end, detail)]
