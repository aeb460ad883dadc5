"""What a sync shows in Prefect: artifacts, and events that automations can act on."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar, cast
from uuid import UUID

from prefect.artifacts import (
    create_link_artifact,
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)
from prefect.events import emit_event

from fxflow.fx.sync.outcomes import Outcome, SyncFailedError, total
from fxflow.fx.sync.run import Sync

T = TypeVar("T", bound=Sequence[str])


def with_progress(waves: Sequence[T]) -> Iterator[T]:
    """Yields each wave, and shows in the UI how many pairs are done."""
    pairs, done = sum(map(len, waves)), 0
    if pairs:
        artifact = cast(UUID, create_progress_artifact(0, description=f"Backfill of {pairs} pairs"))
    for wave in waves:
        yield wave
        done += len(wave)
        update_progress_artifact(artifact, 100 * done / pairs)


def report(sync: Sync, outcomes: Sequence[Outcome]) -> None:
    if not outcomes:
        return
    rows = []
    for outcome in sorted(outcomes, key=lambda each: (not each.error, each.pair)):
        status, cause = _standing(sync, outcome)
        counts = total([outcome])._asdict()
        covered = str(outcome.covered or "")
        rows.append(
            {
                "pair": str(outcome.pair),
                "status": status,
                "range": covered,
                **counts,
                "cause": cause,
            }
        )
        if status != "succeeded":
            emit_event(
                f"fxflow.pair.{status}",
                {
                    "prefect.resource.id": f"fxflow.pair.{outcome.pair}",
                    "prefect.resource.name": str(outcome.pair),
                },
                payload={"status": status, "range": covered, "cause": cause},
            )
    added, revised, _ = total(outcomes)
    failed = sum(bool(outcome.error) for outcome in outcomes)
    heading = (
        f"{added:,} rates added and {revised:,} revised. {failed} of {len(rows)} pairs failed."
    )
    # The UI cuts the table's last column short, so causes also go above it, as literal text.
    causes = re.sub(r"([^\w\s])", r"\\\1", str(SyncFailedError(list(outcomes)))).splitlines()
    create_table_artifact(rows, key="fxflow-pairs", description="\n\n".join([heading, *causes[:5]]))
    for title, url in sync.links().items():
        create_link_artifact(url, title, key=f"fxflow-{title.lower().replace(' ', '-')}")


def _standing(sync: Sync, outcome: Outcome) -> tuple[str, str]:
    if outcome.error:
        return "failed", outcome.error
    through = outcome.covered and outcome.covered.end
    if through and sync.source.publisher.is_stale(outcome.pair, through, sync.today):
        return "stale", f"The source gave nothing after {through}."
    return "succeeded", outcome.note
