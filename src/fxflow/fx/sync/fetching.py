"""The second phase of a sync: asking the sources, and judging what they say."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

from fxflow.fx.pairs import Pair, Series
from fxflow.fx.publishers import GOOGLEFINANCE, PUBLISHERS
from fxflow.fx.sources.protocol import Claim, SheetSource, Snapshot
from fxflow.fx.state.protocol import CONFIGURATION
from fxflow.fx.state.tracking import Tracking
from fxflow.fx.store.inventory import inventory
from fxflow.fx.sync.guard import Guard
from fxflow.fx.sync.plan import Fetch, Windows
from fxflow.fx.sync.replies import Checked, Refusal, check
from fxflow.fx.sync.run import Run
from fxflow.listing import summary

log = logging.getLogger(__name__)

Verdicts = Mapping[Series, Checked | Refusal]


@dataclass(frozen=True)
class Wave:
    """Series of one source that fit in one snapshot."""

    source: str
    fetches: Mapping[Pair, Fetch]
    is_delta: bool
    guard: Guard | None
    snapshot: Snapshot | None = None


def refused(source: str, fetches: Iterable[Fetch], cause: str) -> Verdicts:
    return {Series(source, fetch.series): Refusal(cause) for fetch in fetches}


def sheet_source(run: Run) -> SheetSource:
    source = run.source(GOOGLEFINANCE.name)
    assert isinstance(source, SheetSource)
    return source


def ensure_sheet(run: Run, *, recreate: bool) -> None:
    source, stored = sheet_source(run), run.documents.get(CONFIGURATION)

    def remember(**fields: str) -> None:
        if not fields.items() <= stored.items():
            run.lease.transact([], lambda _: {CONFIGURATION: dict(fields)})

    claim = Claim(stored.get("sheet_owner") or uuid4().hex, stored.get("master_spreadsheet_id"))
    remember(sheet_owner=claim.owner)
    # A retry has its run's id, and must not replace the spreadsheet a second time.
    recreate = recreate and stored.get("sheet_recreated_by") != run.run_id
    source.ensure_sheet(claim, _quoted_pairs(run), recreate=recreate)
    done = {"sheet_recreated_by": run.run_id} if recreate else {}
    remember(master_spreadsheet_id=source.spreadsheet_id, **done)


def waves(run: Run, source: str, windows: Windows) -> list[Wave]:
    guard = None
    if not PUBLISHERS[source].is_official:
        with inventory(run.warehouse) as held:
            guard = held.guard(source, windows.backfill + windows.delta)
    return [
        Wave(source, {fetch.series: fetch for fetch in wave}, is_delta, guard)
        for is_delta, fetches in ((False, windows.backfill), (True, windows.delta))
        for wave in run.source(source).waves(fetches)
    ]


def in_rounds(planned: Sequence[Wave]) -> list[list[Wave]]:
    """Each round is published in one load. The spreadsheet holds only one wave at a time."""
    rounds = [[wave] for wave in planned if wave.source == GOOGLEFINANCE.name] or [[]]
    rounds[0] += [wave for wave in planned if wave.source != GOOGLEFINANCE.name]
    return [each for each in rounds if each]


def with_snapshot(run: Run, wave: Wave) -> Wave:
    log.info("Fetching %s from %s", summary(wave.fetches), wave.source)
    run.lease.renew()
    fetches = list(wave.fetches.values())
    return replace(wave, snapshot=run.source(wave.source).snapshot(fetches, is_delta=wave.is_delta))


def judge(run: Run, wave: Wave, pairs: Sequence[Pair], earlier: Verdicts) -> Verdicts:
    """With `earlier` verdicts, this asks again for those that were refused in passing."""
    assert wave.snapshot
    if again := [s.pair for s, v in earlier.items() if isinstance(v, Refusal) and v.is_passing]:
        log.info("Asking again for %s", summary(again))
        run.lease.renew()
        wave.snapshot.ask_again(again)
    verdicts = dict(earlier)
    for pair, reply in wave.snapshot.read(again or pairs).items():
        verdict: Checked | Refusal
        if isinstance(reply, Refusal):
            verdict = reply
        else:
            verdict = check(PUBLISHERS[wave.source], wave.fetches[pair], reply, run.today)
        if wave.guard and isinstance(verdict, Checked):
            verdict = wave.guard.screen(verdict)
        verdicts[Series(wave.source, pair)] = verdict
    return verdicts


def _quoted_pairs(run: Run) -> list[Pair]:
    """The sheet shows a live quote for each tracked pair that Google may be asked for."""
    return [
        pair
        for pair, tracked in Tracking(run.documents).pairs().items()
        if not set(tracked.sources) <= PUBLISHERS.keys() - {GOOGLEFINANCE.name}
    ]
