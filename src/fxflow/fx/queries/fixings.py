"""The ECB's rates as a second opinion on another source's."""

from datetime import date
from decimal import Decimal

from fxflow import days
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import ECB
from fxflow.fx.sources import source_for
from fxflow.fx.store import replay
from fxflow.fx.store.protocol import Reader
from fxflow.fx.sync.batch import Batch
from fxflow.fx.sync.plan import plan
from fxflow.fx.sync.replies import Checked, Reply, check
from fxflow.settings import Settings

FIXINGS = """
SELECT date, currency_from, currency_to, rate
FROM {commons}.currency_exchange
WHERE date = rate_date"""


Rates = dict[tuple[Pair, date], Decimal]


def rates_in(reader: Reader, sql: str, **parameters: object) -> Rates:
    return {
        (Pair(row["currency_from"], row["currency_to"]), row["date"]): row["rate"]
        for row in reader.rows(sql, **parameters)
    }


def fixings_for(settings: Settings, observed: Rates, offline: bool) -> Rates:
    """The ECB's rates for the same pairs, derived by the same models and stored nowhere."""
    today, pairs = days.today(), sorted({pair for pair, _ in observed})
    fetches = plan(dict.fromkeys(pairs, min(day for _, day in observed)), {}, ECB, today).backfill
    source = source_for(settings.model_copy(update={"source": "ecb"}), offline=offline)
    replies = source.snapshot(fetches, is_delta=False).read([each.series for each in fetches])
    verdicts = (
        check(fetch, reply, today)
        for fetch in fetches
        if isinstance(reply := replies[fetch.series], Reply)
    )
    batch = Batch(ECB.name, [each for each in verdicts if isinstance(each, Checked)], pairs)
    with replay.in_memory(batch, {}) as reader:
        return rates_in(reader, FIXINGS)
