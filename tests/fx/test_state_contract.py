import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import permutations

import pytest

from fxflow.currencies import minor_units
from fxflow.errors import InputError, LeaseError
from fxflow.fx.pairs import Pair
from fxflow.fx.state import documents_for
from fxflow.fx.state.lease import Lease
from fxflow.fx.state.protocol import CONFIGURATION, LEASE, PAIRS
from fxflow.fx.state.tracking import Tracking, recording

USDEUR, GBPEUR = Pair("USD", "EUR"), Pair("GBP", "EUR")
DEFAULT = date(2015, 1, 1)


@pytest.fixture
def documents(either_warehouse):
    return documents_for(either_warehouse)


def write(documents, path, fields):
    documents.transact([], lambda _: {path: fields})


def test_writes_merge_and_none_deletes(documents):
    write(documents, "a/b", {"x": 1, "y": 1})
    write(documents, "a/b", {"y": 2})
    assert documents.get("a/b") == {"x": 1, "y": 2}
    write(documents, "a/b", None)
    assert (documents.get("a/b"), documents.collection("a")) == ({}, {})


def test_transactions_do_not_lose_updates(documents):
    def count(_):
        documents.transact(["a/n"], lambda found: {"a/n": {"n": found["a/n"]["n"] + 1}})

    write(documents, "a/n", {"n": 0})
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(count, range(12)))
    assert documents.get("a/n") == {"n": 12}


def test_hand_made_documents_work_as_they_are(documents, caplog):
    for name in ("usd-eur", "USDEUR", "EUREUR", "notes"):
        write(documents, f"{PAIRS}/{name}", {})
    tracking = Tracking(documents)
    assert {pair: each.status for pair, each in tracking.pairs().items()} == {USDEUR: "PENDING"}
    tracking.remove([USDEUR])
    assert tracking.pairs() == {}


@pytest.mark.parametrize("spelling", ["startDate", "start_date"])
def test_the_start_is_the_pairs_else_the_parents_else_the_default(documents, spelling):
    tracking = Tracking(documents)
    tracking.add([USDEUR], date(2010, 1, 1))
    tracking.add([USDEUR, GBPEUR])
    assert tracking.pairs()[GBPEUR].start_date(DEFAULT) == DEFAULT
    write(documents, CONFIGURATION, {spelling: "2012-01-01"})
    starts = {pair: each.start_date(DEFAULT).year for pair, each in tracking.pairs().items()}
    assert starts == {USDEUR: 2010, GBPEUR: 2012}


def test_removing_an_untracked_pair_removes_nothing(documents):
    tracking = Tracking(documents)
    tracking.add([USDEUR])
    with pytest.raises(InputError, match="Not tracked: GBPEUR"):
        tracking.remove([USDEUR, GBPEUR])
    assert list(tracking.pairs()) == [USDEUR]


def test_a_pair_removed_during_a_run_stays_removed(documents):
    path = f"{PAIRS}/USDEUR"
    documents.transact([path], recording({path: ""}, "run"))
    assert Tracking(documents).pairs() == {}


def test_one_holder_at_a_time(documents):
    with Lease(documents, wait=0), pytest.raises(LeaseError, match="Another sync"):
        Lease(documents, wait=0.1).__enter__()
    with Lease(documents, wait=0):
        assert documents.get(LEASE)


def test_a_live_holder_keeps_renewing(documents):
    with Lease(documents, wait=0, lifetime=2):
        first = documents.get(LEASE)["expires_at"]
        while documents.get(LEASE)["expires_at"] == first:
            time.sleep(0.05)
        assert documents.get(LEASE)["expires_at"] > first


def test_a_holder_that_expired_can_neither_write_nor_free_its_successor(documents):
    stalled = Lease(documents, wait=0).__enter__()
    write(documents, LEASE, {"expires_at": time.time() - 1})
    with Lease(documents, wait=0) as successor:
        with pytest.raises(LeaseError, match="another took over"):
            stalled.transact([], lambda _: {"a/b": {"x": 1}})
        stalled.__exit__()
        successor.renew()
    assert documents.get("a/b") == {}


def test_a_process_on_another_machine_is_never_taken_for_dead(documents):
    holder = {"token": "t", "expires_at": time.time() + 60, "pid": 2**30, "host": "elsewhere"}
    write(documents, LEASE, holder | {"machine": "other"})
    with pytest.raises(LeaseError, match="on elsewhere"):
        Lease(documents, wait=0).__enter__()


def test_too_many_pairs_are_refused_whole(documents):
    pairs = [Pair(*codes) for codes in permutations(minor_units(), 2)]
    with pytest.raises(InputError, match="the limit is 2,000"):
        Tracking(documents).add(pairs)
    assert Tracking(documents).pairs() == {}
