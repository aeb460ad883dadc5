"""A process that outlives its run, as a notebook does, need not wait for its own lease."""

from contextlib import suppress

import pytest
from grpc import StatusCode

from fxflow.errors import StateError
from fxflow.fx.state import documents_for
from fxflow.fx.state.lease import Lease
from fxflow.fx.state.protocol import LEASE
from fxflow.settings import Settings
from tests.standins.firestore import Firestore


@pytest.mark.parametrize(
    "faults",
    [[None, None, "lose"], [None, None, None, None, StatusCode.INTERNAL]],
    ids=["taking", "freeing"],
)
def test_a_lease_that_a_fault_left_behind_is_taken_over(google, use, faults):
    with Firestore() as firestore:
        use({"FIRESTORE_EMULATOR_HOST": firestore.address})
        documents = documents_for(Settings(warehouse="bigquery", most_attempts=1))
        firestore.faults.extend(faults)
        with suppress(StateError), Lease(documents, wait=0):
            pass
        assert documents.get(LEASE)
        with Lease(documents, wait=0) as lease:
            lease.renew()
