"""market.bars_1m, on any database that `Market` describes."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from fxflow.bars import FIELDS, MARKET_OBJECTS
from fxflow.errors import InputError
from fxflow.formats import marked_format, require_readable

if TYPE_CHECKING:
    import pyarrow as pa

Run = Callable[[str], list[tuple[Any, ...]]]

UPSERT = f"""
INSERT INTO market.bars_1m
SELECT '{{symbol}}', ts, {", ".join(FIELDS)} FROM fxflow_changes ORDER BY ts
ON CONFLICT (symbol, ts)
DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in FIELDS)}"""

# Unlike DISTINCT, this hops along the primary key and reads one bar of each symbol.
SYMBOLS = """
WITH RECURSIVE found (symbol) AS (
  SELECT MIN(symbol) FROM market.bars_1m
  UNION ALL
  SELECT (SELECT MIN(bars.symbol) FROM market.bars_1m AS bars WHERE bars.symbol > found.symbol)
  FROM found WHERE symbol IS NOT NULL
)
SELECT symbol FROM found WHERE symbol IS NOT NULL ORDER BY symbol"""

STANDINGS = """
WITH steps AS (
  SELECT symbol, first, last, ts - LAG(ts) OVER (PARTITION BY symbol ORDER BY ts) AS step
  FROM market.bars_1m
  JOIN (
    SELECT symbol, MIN(ts) AS first, MAX(ts) AS last FROM market.bars_1m GROUP BY symbol
  ) AS ends USING (symbol)
  WHERE ts >= last - INTERVAL '720 hours'
)
SELECT
  symbol,
  first,
  last,
  COUNT(*) FILTER (WHERE step > INTERVAL '1 minute'),
  CAST(COALESCE(SUM(EXTRACT(EPOCH FROM step) / 60 - 1), 0) AS bigint)
FROM steps
GROUP BY symbol, first, last
ORDER BY symbol"""


class Market(Protocol):
    location: str
    #: Lists the name and comment of each table and view in the market schema.
    objects: str
    #: What this database needs besides bars.sql: before it, and after it.
    extras: tuple[str, str]

    def reading(self) -> AbstractContextManager[Run]: ...

    def writing(self, bars: "pa.Table") -> AbstractContextManager[Run]:
        """A transaction that no other writer is in, with the bars in `fxflow_bars`."""


class Written(NamedTuple):
    added: int = 0
    corrected: int = 0


class BarsStanding(NamedTuple):
    symbol: str
    first: datetime
    last: datetime
    #: In the 30 days up to the last bar.
    gaps: int
    missing_minutes: int


@dataclass(frozen=True)
class BarStore:
    market: Market

    def symbols(self) -> list[str]:
        with self._reading() as run:
            return [symbol for (symbol,) in run(SYMBOLS)]

    def last_bar(self, symbol: str) -> datetime | None:
        with self._reading() as run:
            found = run(f"SELECT MAX(ts) FROM market.bars_1m WHERE symbol = '{symbol}'")
        return found[0][0] if found else None

    def standings(self) -> list[BarsStanding]:
        with self._reading() as run:
            return [BarsStanding(*row) for row in run(STANDINGS)]

    def write(self, symbol: str, bars: "pa.Table", *, is_live: bool) -> Written:
        """A bar that is not live, such as one from a file, replaces only one with less volume."""
        if not len(bars):
            return Written()
        with self.market.writing(bars) as run:
            if not self._exists(run):
                roll_up = _sql("bars_roll_up")
                hourly, daily = roll_up.format(unit="hour"), roll_up.format(unit="day")
                before, after = self.market.extras
                run(before + _sql("bars").format(hourly=hourly, daily=daily) + after)
            ((first, last),) = run("SELECT MIN(ts), MAX(ts) FROM fxflow_bars")
            run(_sql("bars_changes").format(symbol=symbol, first=first, last=last, is_live=is_live))
            run(UPSERT.format(symbol=symbol))
            ((added, changed),) = run(
                "SELECT COUNT(*) FILTER (WHERE is_new), COUNT(*) FROM fxflow_changes"
            )
        return Written(added, changed - added)

    @contextmanager
    def _reading(self) -> Iterator[Run]:
        with self.market.reading() as run:
            yield run if self._exists(run) else lambda _: []

    def _exists(self, run: Run) -> bool:
        comments = {row[0]: row[1] for row in run(self.market.objects)}
        if version := marked_format(comments.get("bars_1m")):
            require_readable(self.market.location, [version])
        elif taken := [f"market.{name}" for name in MARKET_OBJECTS if name in comments]:
            raise InputError(
                f"{self.market.location} has {', '.join(taken)}, which fxflow did not make. "
                "Nothing was written. Rename it, or use another database."
            )
        return bool(version)


def _sql(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text()
