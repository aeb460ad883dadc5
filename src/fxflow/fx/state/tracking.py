"""The tracked pairs. People may write these documents by hand, so they are read generously."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from fxflow.addresses import masked
from fxflow.days import parse_past_day
from fxflow.errors import InputError
from fxflow.formats import KEY
from fxflow.fx.pairs import Pair, parse_pair
from fxflow.fx.serving import FIRST_ONLY, IN_ORDER
from fxflow.fx.state.protocol import (
    CONFIGURATION,
    PAIRS,
    STAMP,
    Decide,
    Document,
    Documents,
    Writes,
    readable,
)
from fxflow.listing import summary

log = logging.getLogger(__name__)

# A run can be retried after later ones have come and gone.
RUNS_REMEMBERED = 10
MOST_PAIRS = 2000


@dataclass(frozen=True)
class Tracked:
    pair: Pair
    #: Usually one, but hand-made ids such as USDEUR and usd-eur name the same pair.
    paths: list[str]
    fields: Document
    #: The pair's own, else the parent document's, as it was written.
    start: object

    @property
    def status(self) -> str:
        return str(self.fields.get("status") or "PENDING")

    @property
    def error(self) -> str:
        return masked(str(self.fields.get("error") or ""))

    @property
    def sources(self) -> Sequence[str]:
        return list(self.fields.get("sources") or [IN_ORDER])

    def was_finished_by(self, run_id: str) -> bool:
        return self.status == "SUCCEEDED" and run_id in self.fields.get("finished_by", ())

    def start_date(self, default: date) -> date:
        if self.start is None:
            return default
        # Firestore's console stores a date as a timestamp.
        written = self.start.date() if isinstance(self.start, datetime) else self.start
        return parse_past_day(str(written), "Its startDate")


class Tracking:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def pairs(self) -> dict[Pair, Tracked]:
        shared_start = _start(readable(self._documents.get(CONFIGURATION)))
        tracked: dict[Pair, Tracked] = {}
        for name, fields in sorted(self._documents.collection(PAIRS).items()):
            try:
                pair = parse_pair(name)
            except InputError as error:
                log.warning("Skipping the document %s/%s: %s", PAIRS, name, error)
                continue
            first = Tracked(pair, [], fields, _start(fields) or shared_start)
            tracked.setdefault(pair, first).paths.append(f"{PAIRS}/{name}")
        return dict(sorted(tracked.items()))

    def add(self, pairs: Sequence[Pair], start: date | None = None, source: str = IN_ORDER) -> None:
        tracked = self.pairs()
        if (count := len({*tracked, *pairs})) > MOST_PAIRS:
            raise InputError(
                f"That would track {count:,} pairs, and the limit is {MOST_PAIRS:,}. Track each "
                "currency against one other: fxflow derives the crosses."
            )
        writes: dict[str, Document] = {}
        for pair in pairs:
            fields: Document = {"startDate": start.isoformat()} if start else {}
            before = tracked[pair].sources if pair in tracked else []
            if source not in before and (before or source != IN_ORDER):
                kept = [each for each in before if (each, source) != (FIRST_ONLY, IN_ORDER)]
                fields["sources"] = [*kept, source]
            if fields or pair not in tracked:
                writes[tracked[pair].paths[0] if pair in tracked else f"{PAIRS}/{pair}"] = fields
        if writes:
            # State in an older format keeps its mark until it is upgraded.
            self._documents.transact(
                [CONFIGURATION],
                lambda found: (
                    writes if KEY in found.get(CONFIGURATION, {}) else {**writes, **STAMP}
                ),
            )

    def remove(self, pairs: Sequence[Pair]) -> None:
        tracked = self.pairs()
        if unknown := [pair for pair in pairs if pair not in tracked]:
            raise InputError(
                f"Not tracked: {summary(unknown)}. Nothing was removed; `fxflow pairs list` shows "
                "what is tracked."
            )
        paths = [path for pair in pairs for path in tracked[pair].paths]
        self._documents.transact([], lambda _: dict.fromkeys(paths))


def recording(errors: Mapping[str, str | None], run_id: str) -> Decide:
    """Writes each path's result, where "" is success. None stops tracking the pair."""
    now = datetime.now(UTC).isoformat(timespec="seconds")

    def result(before: Document, error: str | None) -> Document | None:
        if error != "":
            return None if error is None else {"status": "FAILED", "error": error}
        runs = [run_id, *before.get("finished_by", ())][:RUNS_REMEMBERED]
        return {"status": "SUCCEEDED", "error": "", "synced_at": now, "finished_by": runs}

    def decide(found: Mapping[str, Document]) -> Writes:
        return {
            path: result(found[path], error)
            for path, error in errors.items()
            if path in found  # A pair that was removed during the run stays removed.
        } | dict(STAMP)

    return decide


def _start(fields: Document) -> object:
    return fields.get("startDate") or fields.get("start_date") or None
