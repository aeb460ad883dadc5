from contextlib import suppress
from datetime import date
from typing import Annotated

from prefect import flow
from pydantic import Field

from fxflow.days import parse_past_day
from fxflow.flows.ensure_sheet import ensure_sheet
from fxflow.flows.fan_out import backfill_in_shares
from fxflow.flows.incremental_delta import incremental_delta
from fxflow.flows.naming import named_after_pairs
from fxflow.flows.snapshot_history import snapshot_history
from fxflow.fx.pairs import parse_pairs
from fxflow.fx.sources.protocol import SheetSource
from fxflow.fx.sync.outcomes import Outcome, SyncFailedError
from fxflow.fx.sync.plan import DEFAULT_START
from fxflow.fx.sync.run import Request
from fxflow.tasks.rates import RefusedError, plan, publish, tidy_sheet
from fxflow.tasks.reporting import report, with_progress
from fxflow.tasks.runs import free_lease, leased_sync


@flow(
    name="fxflow-sync",
    flow_run_name=named_after_pairs("sync"),
    on_cancellation=[free_lease],
    on_crashed=[free_lease],
)
def sync(
    fullRefresh: bool = False,
    recreateSpreadsheet: bool = False,
    defaultStartDate: date = DEFAULT_START,
    pairs: str | list[str] | None = "",
    maxConcurrency: Annotated[int, Field(ge=1, le=32)] = 8,
    offline: bool = False,
) -> list[Outcome]:
    """Brings the warehouse's exchange rates up to date.

    Args:
        fullRefresh: Fetch everything again and rebuild the commons tables. Days that the source
            no longer serves are kept.
        recreateSpreadsheet: Start from a fresh spreadsheet, or from fresh tabs in one that is
            not fxflow's own.
        defaultStartDate: Where history starts for pairs that have no start date of their own.
        pairs: Track these, as in USDEUR,GBPEUR, and sync only them. Empty means all tracked.
        maxConcurrency: The most backfill subflows to run at once.
        offline: Read the ECB history that is installed with fxflow, not the ECB's website.
    """
    start = parse_past_day(defaultStartDate, "defaultStartDate")
    request = Request(
        parse_pairs([pairs] if isinstance(pairs, str) else pairs or []), start, fullRefresh
    )
    with leased_sync(request, offline=offline) as run:
        plan(run.run_id)
        uses_sheet = isinstance(run.source, SheetSource)
        if uses_sheet:
            ensure_sheet(run.run_id, recreateSpreadsheet)
        waves = run.waves(is_delta=False)
        # A downloaded file is already in hand: it needs no progress bar, and only one subflow.
        for wave in with_progress(waves) if uses_sheet else waves:
            snapshot_history(run.run_id, wave)
            backfill_in_shares(run.run_id, wave, maxConcurrency if uses_sheet else 1)
            publish(run.run_id)
        for wave in run.waves(is_delta=True):
            with suppress(RefusedError):  # The run fails below, once the others are done.
                incremental_delta(run.run_id, wave)
        if uses_sheet:
            tidy_sheet(run.run_id)
        outcomes = run.record()
        report(run, outcomes)
    if any(outcome.error for outcome in outcomes):
        raise SyncFailedError(outcomes)
    return outcomes
