"""How each tracked pair stands."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from fxflow import days
from fxflow.errors import MissingObjectError
from fxflow.fx.coverage import retirement, shared_window
from fxflow.fx.missing import Routes
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import PUBLISHERS
from fxflow.fx.state import documents_for
from fxflow.fx.state.tracking import Tracking
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import Inventory, routes_of
from fxflow.settings import Settings

LAST_TRACKED = """
SELECT DISTINCT CONCAT(currency_from, currency_to) AS pair
FROM {commons}.currency_exchange_routes
WHERE is_tracked
ORDER BY pair"""


@dataclass(frozen=True)
class Standing:
    pair: str
    #: current, stale, retired, pending or failed. A symbol of minute bars has "bars".
    status: str
    covered_from: date | None
    covered_through: date | None
    note: str


def standings(settings: Settings, pairs: Sequence[Pair] = ()) -> list[Standing]:
    """Of `pairs`, which need not be tracked, or else of all that are."""
    tracked = Tracking(documents_for(settings)).pairs()
    warehouse = warehouse_for(settings)
    with warehouse.reading() as reader:
        held = Inventory(warehouse, reader)
        publisher = PUBLISHERS[held.source() or settings.source]
        coverage = held.coverage()
        routes = routes_of(reader, pairs) if pairs else Routes()
    today = days.today()
    result = []
    for pair in pairs or tracked:
        is_derived = pair not in tracked and pair in routes.legs
        series = routes.legs[pair][0] if is_derived else publisher.series(pair)
        window = shared_window(series, coverage)
        if pair in tracked and tracked[pair].status == "FAILED":
            status, note = "failed", tracked[pair].error
        elif window is None:
            status, note = "pending", "not synced yet"
        elif retired := retirement(series, coverage):
            status, note = "retired", retired
        elif publisher.is_stale(pair, window.end, today):
            status, note = "stale", f"{(today - window.end).days} days behind"
        else:
            status, note = "current", ""
        first, last = (window.start, window.end) if window else (None, None)
        result.append(Standing(str(pair), status, first, last, note))
    return result


def last_tracked(settings: Settings) -> list[str]:
    """The pairs that were tracked when rates were last published."""
    with suppress(MissingObjectError), warehouse_for(settings).reading() as reader:
        return [row["pair"] for row in reader.rows(LAST_TRACKED)]
    return []
