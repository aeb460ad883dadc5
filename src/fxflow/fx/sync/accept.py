"""Publishes held values on a person's word."""

from datetime import date
from decimal import Decimal

from fxflow.errors import InputError
from fxflow.fx.pairs import Pair
from fxflow.fx.state import documents_for
from fxflow.fx.state.lease import Lease
from fxflow.fx.state.tracking import Tracking
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import inventory
from fxflow.fx.sync.batch import Batch
from fxflow.fx.sync.replies import Checked, Hold
from fxflow.settings import Settings


def accept(settings: Settings, pair: Pair, day: date | None) -> list[Hold]:
    warehouse, documents = warehouse_for(settings), documents_for(settings)
    with Lease(documents, settings.lease_wait) as lease:
        warehouse.wait_until_idle()
        with inventory(warehouse) as stored:
            source, coverage = stored.source() or settings.source, stored.coverage()
            stored.require_ours(source)
            accepted = [
                hold._replace(event="accepted")
                for hold in stored.holds().get(pair, ())
                if hold.event == "held" and day in (None, hold.day)
            ]
        if not accepted or pair not in coverage:
            when = f" on {day}" if day else ""
            raise InputError(f"No {pair} value is held{when}. `fxflow check` lists those that are.")
        covered = coverage[pair].window
        series = Checked(pair, str(pair), covered, {}, Decimal(0), covered, None, accepted)
        warehouse.publish(
            Batch(source, [series], list(Tracking(documents).pairs())), fence=lease.renew
        )
    return accepted
