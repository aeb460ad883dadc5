"""Changes to the warehouse that are not a sync."""

from collections.abc import Iterator
from contextlib import contextmanager

from fxflow.fx.pairs import Series
from fxflow.fx.state import documents_for
from fxflow.fx.state.lease import Lease
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import inventory
from fxflow.fx.store.migrations import upgrade
from fxflow.fx.store.protocol import Warehouse
from fxflow.fx.sync.batch import Batch
from fxflow.fx.sync.outcomes import Counts
from fxflow.settings import Settings


@contextmanager
def leased(settings: Settings) -> Iterator[tuple[Warehouse, Lease]]:
    """The warehouse, ready to be written to, with no other writer at work."""
    warehouse, documents = warehouse_for(settings), documents_for(settings)
    with Lease(documents, settings.lease_wait) as lease:
        make_ready(warehouse, lease)
        yield warehouse, lease


def make_ready(warehouse: Warehouse, lease: Lease) -> None:
    warehouse.wait_until_idle()
    upgrade(warehouse, lease)
    with inventory(warehouse) as held:
        held.require_ours()


def publish_batch(warehouse: Warehouse, lease: Lease, batch: Batch) -> dict[Series, Counts]:
    warehouse.publish(batch, fence=lease.renew)
    with inventory(warehouse) as held:
        return held.changes(batch)
