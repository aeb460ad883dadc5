"""Syncs in progress.

Subflows get only names and the run's id, so that no client, secret or row becomes a parameter.
With those they find the run's clients by `running`, and their part of the work by `lent_wave`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from prefect.client.schemas import FlowRun
from prefect.runtime import flow_run

from fxflow.fx.state import documents_for
from fxflow.fx.state.lease import Lease, free
from fxflow.fx.sync.fetching import Wave
from fxflow.fx.sync.run import Request, Run
from fxflow.tasks.disk import require_lasting_disk
from fxflow.tasks.settings import flow_settings, run_settings

_runs: dict[str, Run] = {}
_waves: dict[tuple[str, str], Wave] = {}


def running(run_id: str) -> Run:
    return _runs[run_id]


def lent_wave(run_id: str, source: str) -> Wave:
    return _waves[run_id, source]


@contextmanager
def lending(run_id: str, wave: Wave) -> Iterator[None]:
    _waves[run_id, wave.source] = wave
    try:
        yield
    finally:
        del _waves[run_id, wave.source]


def free_lease(flow: object, flow_run: FlowRun, state: object) -> None:
    """A hook, which Prefect also runs for a run whose process was killed."""
    settings = flow_settings(is_deployed=flow_run.deployment_id is not None)
    free(documents_for(settings), str(flow_run.id))


@contextmanager
def leased_run(request: Request) -> Iterator[Run]:
    settings = run_settings()
    if settings.warehouse == "duckdb":
        require_lasting_disk(settings)
    with Lease(documents_for(settings), settings.lease_wait, flow_run.id) as lease:
        run = _runs[flow_run.id] = Run.under(lease, settings, request, flow_run.id)
        try:
            yield run
        finally:
            del _runs[run.run_id]
