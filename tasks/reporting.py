"""What a sync shows in Prefect: artifacts, a line in the log, and alerts for stale pairs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import cast
from uuid import UUID

from prefect.artifacts import (
    create_link_artifact,
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)
from prefect.logging import get_run_logger

from fxflow.fx.coverage import Coverage, retirement
from fxflow.fx.pairs import Series
from fxflow.fx.publishers import GOOGLEFINANCE, PUBLISHERS
from fxflow.fx.sync.fetching import Wave, sheet_source
from fxflow.fx.sync.outcomes import Outcome, SyncFailedError, total
from fxflow.fx.sync.run import Run
from fxflow.tasks.alerts import alert


def with_progress(rounds: Sequence[Sequence[Wave]]) -> Iterator[Sequence[Wave]]:
    """Yields each round, and shows in the UI how much of a backfill through the sheet is done."""
    sizes = [
        sum(len(w.fetches) for w in each if w.source == GOOGLEFINANCE.name and not w.is_delta)
        for each in rounds
    ]
    if pairs := sum(sizes):
        artifact = cast(UUID, create_progress_artifact(0, description=f"Backfill of {pairs} pairs"))
    for each, done in zip(rounds, accumulate(sizes), strict=True):
        yield each
        if pairs:
            update_progress_artifact(artifact, 100 * done / pairs)


def report(run: Run, outcomes: Sequence[Outcome], coverage: Mapping[Series, Coverage]) -> None:
    if not outcomes:
        return
    rows = []
    stale: dict[str, list[Outcome]] = {}
    for outcome in sorted(outcomes, key=lambda each: (not each.error, each.pair)):
        status, cause = _standing(run, outcome, coverage)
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
        if status == "stale":
            stale.setdefault(outcome.source, []).append(outcome)
    for first, *others in stale.values():
        pairs = [each.pair for each in (first, *others)]
        alert("stale", _standing(run, first, coverage)[1], pairs, first.covered)
    added, revised, _ = total(outcomes)
    failed = sum(bool(outcome.error) for outcome in outcomes)
    heading = (
        f"{added:,} rates added and {revised:,} revised. {failed} of {len(rows)} pairs failed."
    )
    get_run_logger().info("%s", heading)
    # The UI cuts the table's last column short, so causes also go above it, as literal text.
    causes = re.sub(r"([^\w\s])", r"\\\1", str(SyncFailedError(list(outcomes)))).splitlines()
    create_table_artifact(rows, key="fxflow-pairs", description="\n\n".join([heading, *causes[:5]]))
    links = dict(run.warehouse.links)
    if any(outcome.source == GOOGLEFINANCE.name for outcome in outcomes):
        sheet = sheet_source(run)
        links |= {"Spreadsheet": sheet.url} if sheet.spreadsheet_id else {}
    for title, url in links.items():
        create_link_artifact(url, title, key=f"fxflow-{title.lower().replace(' ', '-')}")


def _standing(run: Run, outcome: Outcome, coverage: Mapping[Series, Coverage]) -> tuple[str, str]:
    if outcome.error:
        return "failed", outcome.error
    through = outcome.covered and outcome.covered.end
    publisher = PUBLISHERS.get(outcome.source)
    if through and publisher and publisher.is_stale(outcome.pair, through, run.today):
        series = [Series(outcome.source, each) for each in publisher.series(outcome.pair)]
        if retired := retirement(series, coverage):
            return "succeeded", retired
        return "stale", f"The source gave nothing after {through}."
    return "succeeded", outcome.note
