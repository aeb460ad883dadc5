"""The ECB's rates as a second opinion on another source's."""

from datetime import date
from decimal import Decimal

from fxflow import days
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import ECB
from fxflow.fx.sources import source_for
from fxflow.fx.sql import sql
from fxflow.fx.store import replay
from fxflow.fx.store.protocol import Reader
from fxflow.fx.sync.batch import Batch
from fxflow.fx.sync.plan import windows
from fxflow.fx.sync.replies import Checked, Reply, check
from fxflow.settings import Settings

DatedRates = dict[tuple[Pair, date], Decimal]


def rates_in(reader: Reader, query: str, **parameters: object) -> DatedRates:
    return {
        (Pair(row["currency_from"], row["currency_to"]), row["date"]): row["rate"]
        for row in reader.rows(query, **parameters)
    }


def fixings_for(settings: Settings, observed: DatedRates, offline: bool) -> DatedRates:
    """The ECB's rates for the same pairs, derived by the same models and stored nowhere."""
    today, pairs = days.today(), sorted({pair for pair, _ in observed})
    fetches = windows(
        dict.fromkeys(pairs, min(day for _, day in observed)), {}, ECB, today
    ).backfill
    source = source_for(settings, ECB.name, offline=offline)
    replies = source.snapshot(fetches, is_delta=False).read([each.series for each in fetches])
    verdicts = (
        check(ECB, fetch, reply, today)
        for fetch in fetches
        if isinstance(reply := replies[fetch.series], Reply)
    )
    batch = Batch("check", [v for v in verdicts if isinstance(v, Checked)], (ECB.name,), pairs)
    with replay.in_memory(batch) as reader:
        return rates_in(reader, sql("fixings"))
