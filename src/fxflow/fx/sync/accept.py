"""Publishes held values on a person's word."""

from datetime import date
from decimal import Decimal

from fxflow.errors import InputError
from fxflow.fx.pairs import Pair, Series
from fxflow.fx.publishers import GOOGLEFINANCE
from fxflow.fx.store.inventory import inventory
from fxflow.fx.store.writing import leased, publish_batch
from fxflow.fx.sync.batch import Batch
from fxflow.fx.sync.replies import Checked, Hold
from fxflow.settings import Settings


def accept(settings: Settings, pair: Pair, day: date | None) -> list[Hold]:
    series = Series(GOOGLEFINANCE.name, pair)
    with leased(settings) as (warehouse, lease):
        with inventory(warehouse) as stored:
            coverage = stored.coverage()
            accepted = [
                hold._replace(event="accepted")
                for hold in stored.holds().get(series, ())
                if hold.event == "held" and day in (None, hold.day)
            ]
        if not accepted or series not in coverage:
            when = f" on {day}" if day else ""
            raise InputError(f"No {pair} value is held{when}. `fxflow check` lists those that are.")
        covered = coverage[series].window
        checked = Checked(*series, str(series), covered, {}, Decimal(0), covered, None, accepted)
        publish_batch(warehouse, lease, Batch("accept", [checked]))
    return accepted
