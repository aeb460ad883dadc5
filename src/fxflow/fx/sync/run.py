"""One sync: what it has planned, checked and published so far. The flows give the order."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from uuid import uuid4

from fxflow import days
from fxflow.errors import InputError, LeaseError
from fxflow.fx.coverage import Coverage, retirement, shared_window
from fxflow.fx.pairs import Pair, names
from fxflow.fx.sources.protocol import Claim, SheetSource, Snapshot, Source
from fxflow.fx.state.lease import Lease
from fxflow.fx.state.protocol import CONFIGURATION, Document, Documents
from fxflow.fx.state.tracking import Tracked, Tracking, recording
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import inventory
from fxflow.fx.sync.batch import Batch
from fxflow.fx.sync.guard import Guard, held_note
from fxflow.fx.sync.outcomes import Counts, Outcome
from fxflow.fx.sync.plan import DEFAULT_START, Fetch, Plan, plan
from fxflow.fx.sync.replies import Checked, Refusal, check
from fxflow.listing import summary
from fxflow.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    #: Empty means every tracked pair.
    pairs: Sequence[Pair] = ()
    default_start: date = DEFAULT_START
    full_refresh: bool = False


class Sync:
    def __init__(
        self,
        run_id: str,
        settings: Settings,
        request: Request,
        source: Source,
        documents: Documents,
        lease: Lease,
    ) -> None:
        self.run_id = run_id
        self.settings = settings
        self.request = request
        self.source = source
        self.warehouse = warehouse_for(settings)
        self.today = days.today()
        self._documents = documents
        self._tracking = Tracking(documents)
        self._lease = lease
        self._rebuild = request.full_refresh

        self._chosen: dict[Pair, Tracked] = {}
        self._coverage: dict[Pair, Coverage] = {}
        self._bad_starts: dict[Pair, str] = {}
        self._finished_earlier: set[Pair] = set()
        # From here on, by stored series.
        self._plan = Plan([], [])
        self._fetches: dict[Pair, Fetch] = {}
        self._guard: Guard | None = None
        self._held: dict[Pair, str] = {}
        self._snapshot: Snapshot | None = None
        self._checked: dict[Pair, Checked] = {}
        self._refused: dict[Pair, Refusal] = {}
        self._published: dict[Pair, Counts] = {}
        self._recorded: set[Pair] = set()

    def plan(self) -> None:
        self.warehouse.wait_until_idle()
        with inventory(self.warehouse) as held:
            held.require_ours(self.source.publisher.name)
            self._coverage = held.coverage_with_gaps(self.source.publisher)
        self._chosen = self._choose()
        starts = {}
        for pair, tracked in self._chosen.items():
            series = self.source.publisher.series(pair)
            # A retry has its run's id, and leaves alone what an earlier attempt finished.
            if tracked.was_finished_by(self.run_id) and shared_window(series, self._coverage):
                self._finished_earlier.add(pair)
                continue
            try:
                starts[pair] = tracked.start_date(self.request.default_start)
            except InputError as error:
                self._bad_starts[pair] = str(error)
        self._plan = plan(
            starts, self._coverage, self.source.publisher, self.today, full_refresh=self._rebuild
        )
        self._rebuild &= not self._finished_earlier
        self._recorded |= self._finished_earlier
        self._fetches = {fetch.series: fetch for fetch in self._plan.backfill + self._plan.delta}
        if not self.source.publisher.is_official:
            with inventory(self.warehouse) as held:
                self._guard = held.guard(self._fetches.values())

    def ensure_sheet(self, *, recreate: bool) -> None:
        assert isinstance(self.source, SheetSource)
        stored = self._documents.get(CONFIGURATION)
        claim = Claim(stored.get("sheet_owner") or uuid4().hex, stored.get("master_spreadsheet_id"))
        self._remember(stored, sheet_owner=claim.owner)
        # A retry has its run's id, and must not replace the spreadsheet a second time.
        recreate = recreate and stored.get("sheet_recreated_by") != self.run_id
        self.source.ensure_sheet(
            claim, sorted({*self._tracking.pairs(), *self._chosen}), recreate=recreate
        )
        done = {"sheet_recreated_by": self.run_id} if recreate else {}
        self._remember(stored, master_spreadsheet_id=self.source.spreadsheet_id, **done)

    def waves(self, *, is_delta: bool) -> list[list[str]]:
        fetches = self._plan.delta if is_delta else self._plan.backfill
        return [names(fetch.series for fetch in wave) for wave in self.source.waves(fetches)]

    def snapshot(self, series: Sequence[Pair], *, is_delta: bool) -> None:
        log.info("Fetching %s", summary(series))
        self._lease.renew()
        fetches = [self._fetches[each] for each in series]
        self._snapshot = self.source.snapshot(fetches, is_delta=is_delta)

    def check(self, series: Sequence[Pair]) -> dict[Pair, Refusal]:
        """Judge the series that are still open, and return those that are refused."""
        assert self._snapshot
        refused = self._refused
        if again := [each for each in series if each in refused and refused[each].is_passing]:
            log.info("Asking again for %s", summary(again))
            self._lease.renew()
            self._snapshot.ask_again(again)
        for each, reply in self._snapshot.read(again or series).items():
            fetch = self._fetches[each]
            verdict = reply if isinstance(reply, Refusal) else check(fetch, reply, self.today)
            if isinstance(verdict, Refusal):
                self._refused[each] = verdict
            else:
                self._refused.pop(each, None)
                self._checked[each] = self._guard.screen(verdict) if self._guard else verdict
        return {each: self._refused[each] for each in series if each in self._refused}

    def publish(self) -> None:
        """Publish what has passed since the last time, and only then write state."""
        self._forget_unknown()
        if self._checked:
            batch = Batch(
                self.source.publisher.name,
                list(self._checked.values()),
                list(self._tracking.pairs()),
                self.source.spreadsheet_id if isinstance(self.source, SheetSource) else "",
            )
            rates = sum(len(each.rates) for each in batch.series)
            log.info("Publishing %s rates to %s", f"{rates:,}", self.warehouse.location)
            self.warehouse.publish(batch, full_refresh=self._rebuild, fence=self._lease.renew)
            with inventory(self.warehouse) as held:
                changes, self._coverage = held.changes(batch), held.coverage()
            if any(each.covered and each.series not in changes for each in batch.series):
                raise LeaseError("Another sync replaced this one's load. Run it again.")
            self._published |= dict.fromkeys(self._checked, Counts()) | changes
            for each in batch.series:
                if note := held_note(each):
                    log.warning("%s: %s", each.series, note)
                    self._held[each.series] = note
            self._checked.clear()
            self._rebuild = False
        self.record()

    def record(self) -> list[Outcome]:
        """Write to state how each pair that has finished fared."""
        outcomes = self._outcomes()
        new = {each.pair: each.error for each in outcomes if each.pair not in self._recorded}
        errors = {path: error for pair, error in new.items() for path in self._chosen[pair].paths}
        if errors:
            self._lease.transact(list(errors), recording(errors, self.run_id))
        self._recorded |= new.keys()
        return outcomes

    def abandon(self, cause: str) -> list[Outcome]:
        """Mark every pair that has not finished as failed."""
        for series in self._fetches.keys() - self._published.keys():
            self._refused.setdefault(series, Refusal(cause))
        return self.record()

    def links(self) -> dict[str, str]:
        sheet = self.source if isinstance(self.source, SheetSource) else None
        return self.warehouse.links | (
            {"Spreadsheet": sheet.url} if sheet and sheet.spreadsheet_id else {}
        )

    def _unknown(self) -> set[Pair]:
        unknown = {series for series, refusal in self._refused.items() if refusal.is_unknown}
        return {pair for pair in self._chosen if unknown & set(self.source.publisher.series(pair))}

    def _forget_unknown(self) -> None:
        if unknown := self._unknown():
            paths = [path for pair in unknown for path in self._chosen[pair].paths]
            self._lease.transact([], lambda _: dict.fromkeys(paths))
            wanted = self._chosen.keys() - unknown
            needed = {each for pair in wanted for each in self.source.publisher.series(pair)}
            self._checked = {each: v for each, v in self._checked.items() if each in needed}

    def _outcomes(self) -> list[Outcome]:
        outcomes, unknown = [], self._unknown()
        for pair in self._chosen:
            series = self.source.publisher.series(pair)
            refusals = (self._refused[each].cause for each in series if each in self._refused)
            error = self._bad_starts.get(pair) or next(refusals, "")
            if pair in unknown:
                error += " It is not tracked."
            covered = shared_window(series, self._coverage)
            if pair in self._finished_earlier:
                outcomes.append(Outcome(pair, covered, {}, note="done by an earlier attempt"))
            elif error or all(each in self._published for each in series):
                counts = {} if error else {each: self._published[each] for each in series}
                note = retirement(series, self._coverage) if covered else "no rates this late yet"
                note = self._held.get(pair, note)
                outcomes.append(Outcome(pair, covered, counts, error, note))
        return outcomes

    def _choose(self) -> dict[Pair, Tracked]:
        asked = self.request.pairs
        if asked:
            self._tracking.add(asked)
        elif not self._coverage and not self._tracking.pairs():
            self._tracking.add(self.source.default_pairs())
        tracked = self._tracking.pairs()
        if not tracked:
            raise InputError("No pair is tracked. Add some, as in `fxflow pairs add USDEUR`.")
        return {pair: each for pair, each in tracked.items() if not asked or pair in asked}

    def _remember(self, stored: Document, **fields: str) -> None:
        if not fields.items() <= stored.items():
            self._lease.transact([], lambda _: {CONFIGURATION: dict(fields)})
