"""What a warehouse holds, asked in SQL that every warehouse understands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from fxflow.days import Window
from fxflow.errors import InputError, MissingObjectError
from fxflow.fx.coverage import Coverage
from fxflow.fx.missing import Routes
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import Publisher
from fxflow.fx.store.models import models
from fxflow.fx.store.protocol import Reader, Row, Warehouse
from fxflow.fx.sync.batch import COLUMNS, Batch
from fxflow.fx.sync.guard import Guard
from fxflow.fx.sync.outcomes import Counts
from fxflow.fx.sync.plan import Fetch
from fxflow.fx.sync.replies import Hold

RATE_LOG = "{landing}.rate_log"
COVERAGE_LOG = "{landing}.coverage_log"
HOLD_LOG = "{landing}.hold_log"
HISTORY = "{commons}.currency_exchange_history"
COVERAGE = "{commons}.currency_exchange_coverage"
SILENCES = "{commons}.currency_exchange_silences"
OWN_DATASETS = "datasets of its own with FXFLOW_LANDING_DATASET and FXFLOW_COMMONS_DATASET"

# Coverage counts only while the log still has the rows behind it.
SOUND_COVERAGE = f"""
SELECT coverage.*, extensions
FROM {COVERAGE} AS coverage
JOIN (
  SELECT currency_from, currency_to, MAX(revision) AS extensions
  FROM {COVERAGE_LOG}
  GROUP BY currency_from, currency_to
) AS extended USING (currency_from, currency_to)
LEFT JOIN (
  SELECT currency_from, currency_to, COUNT(*) AS days
  FROM {RATE_LOG}
  WHERE revision = 1
  GROUP BY currency_from, currency_to
) AS logged USING (currency_from, currency_to)
WHERE COALESCE(logged.days, 0) >= coverage.observations"""

LATEST_HOLDS = f"""
SELECT currency_from, currency_to, date, rate, event
FROM {HOLD_LOG}
QUALIFY revision = MAX(revision) OVER (PARTITION BY currency_from, currency_to, date)
ORDER BY date"""

# @starts is such as "EURUSD2024-03-01,EURJPY2024-02-01".
BASELINES = f"""
SELECT
  currency_from,
  currency_to,
  MIN_BY(rate, date) AS first_rate,
  MAX(settled) AS last_date,
  MAX_BY(rate, settled) AS last_rate
FROM (
  SELECT *, IF(CAST(date AS STRING) < start, date, NULL) AS settled
  FROM {HISTORY}
  JOIN (
    SELECT currency_from, currency_to,
      SUBSTR(@starts, STRPOS(@starts, CONCAT(currency_from, currency_to)) + 6, 10) AS start
    FROM {COVERAGE}
    WHERE STRPOS(@starts, CONCAT(currency_from, currency_to)) > 0
  ) AS fetched USING (currency_from, currency_to)
) AS observed
GROUP BY currency_from, currency_to"""

# Each stored series, with each route of the chosen pairs that it is a leg of.
ROUTES = f"""
WITH routes AS (
  SELECT *, CONCAT(currency_from, currency_to) AS pair
  FROM {{commons}}.currency_exchange_routes
  WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0
)
SELECT coverage.*, pair, preference
FROM {COVERAGE} AS coverage
LEFT JOIN (
  SELECT pair, preference, 1 AS leg, first_from AS currency_from, first_to AS currency_to
  FROM routes
  UNION ALL SELECT pair, preference, 2, second_from, second_to FROM routes
) AS legs USING (currency_from, currency_to)
ORDER BY preference, leg"""

CHANGES = f"""
SELECT
  currency_from,
  currency_to,
  COUNT(CASE WHEN logged.revision = 1 THEN 1 END) AS added,
  COUNT(CASE WHEN logged.revision > 1 THEN 1 END) AS revised
FROM {{landing}}.staged_series AS series
LEFT JOIN {RATE_LOG} AS logged USING (load_id, currency_from, currency_to)
WHERE series.load_id = @load_id
GROUP BY currency_from, currency_to"""


class Inventory:
    def __init__(self, warehouse: Warehouse, reader: Reader) -> None:
        self._warehouse = warehouse
        self._reader = reader
        self._formats = reader.formats()

    def has(self, *names: str) -> bool:
        return all(self._formats.get(name) for name in names)

    def source(self) -> str | None:
        rows = self.has(RATE_LOG) and self._reader.rows(f"SELECT source FROM {RATE_LOG} LIMIT 1")
        return str(rows[0]["source"]) if rows else None

    def coverage(self) -> dict[Pair, Coverage]:
        if not self.has(RATE_LOG, COVERAGE_LOG, COVERAGE):
            return {}
        return {_pair(row): _coverage(row) for row in self._reader.rows(SOUND_COVERAGE)}

    def coverage_with_gaps(self, publisher: Publisher) -> dict[Pair, Coverage]:
        gaps: dict[Pair, list[Window]] = defaultdict(list)
        query = f"SELECT * FROM {SILENCES} ORDER BY first_day"
        for row in self._reader.rows(query) if self.has(SILENCES) else ():
            if due := publisher.open_days(_pair(row), Window(row["first_day"], row["last_day"])):
                gaps[_pair(row)].append(Window(due[0], due[-1]))
        return {each: replace(known, gaps=gaps[each]) for each, known in self.coverage().items()}

    def holds(self) -> dict[Pair, list[Hold]]:
        """The latest event for each day that was ever held."""
        holds: dict[Pair, list[Hold]] = {}
        for row in self._reader.rows(LATEST_HOLDS) if self.has(HOLD_LOG) else ():
            holds.setdefault(_pair(row), []).append(Hold(row["date"], row["rate"], row["event"]))
        return holds

    def guard(self, fetches: Iterable[Fetch]) -> Guard:
        starts = ",".join(f"{fetch.series}{fetch.window.start}" for fetch in fetches)
        rows = self._reader.rows(BASELINES, starts=starts) if self.has(HISTORY, COVERAGE) else []
        return Guard(
            {_pair(row): (row["last_date"], row["last_rate"]) for row in rows if row["last_date"]},
            self.holds(),
            {_pair(row): row["first_rate"] for row in rows},
        )

    def changes(self, batch: Batch) -> dict[Pair, Counts]:
        """What publishing this batch did to each of its series."""
        rows = {_pair(row): row for row in self._reader.rows(CHANGES, load_id=batch.load_id)}
        counts = {}
        for each in batch.series:
            if row := rows.get(each.series):
                offered = each.rates.keys() | {hold.day for hold in each.holds}
                held = sum(hold.event == "held" for hold in each.holds)
                unchanged = len(offered) - held - row["added"] - row["revised"]
                counts[each.series] = Counts(row["added"], row["revised"], unchanged)
        return counts

    def require_ours(self, source: str) -> None:
        """Stop unless publishing `source` here can harm nothing that fxflow did not make."""
        location = self._warehouse.location
        ours = own_objects()
        if foreign := [name for name in ours if name in self._formats and not self.has(name)]:
            listed = ", ".join(foreign).format_map(self._warehouse.datasets)
            raise InputError(
                f"{location} already has {listed}, which fxflow did not make. Nothing was "
                f"written. Rename what is there, or give fxflow {OWN_DATASETS}."
            )
        if (stored := self.source()) not in (None, source):
            raise InputError(
                f"{location} holds {stored} rates, and a warehouse has one source. Nothing was "
                f"written. Set FXFLOW_SOURCE={stored}, or give {source} a second FXFLOW_HOME "
                f"(DuckDB) or {OWN_DATASETS}, and another FXFLOW_FIRESTORE_DATABASE."
            )


def own_objects() -> list[str]:
    return [model.name for model in models()] + [f"{{landing}}.{table}" for table in COLUMNS]


def routes_of(reader: Reader, pairs: Iterable[Pair]) -> Routes:
    try:
        rows = reader.rows(ROUTES, pairs=",".join(map(str, pairs)))
    except MissingObjectError:
        rows = []
    legs: dict[Pair, dict[int, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row["pair"]:
            legs[Pair.named(row["pair"])][row["preference"]].append(_pair(row))
    return Routes(
        rows[0]["source"] if rows else "",
        {_pair(row): _coverage(row) for row in rows},
        {pair: list(routes.values()) for pair, routes in legs.items()},
    )


def _coverage(row: Row) -> Coverage:
    window = Window(row["covered_from"], row["covered_through"])
    extensions = row.get("extensions", 0)
    return Coverage(window, row["first_observed"], row["last_observed"], extensions=extensions)


@contextmanager
def inventory(warehouse: Warehouse) -> Iterator[Inventory]:
    with warehouse.reading() as reader:
        yield Inventory(warehouse, reader)


def _pair(row: Row) -> Pair:
    return Pair(row["currency_from"], row["currency_to"])
