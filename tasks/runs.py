"""Syncs in progress. Flows pass a run id, so that no client or secret becomes a parameter."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from prefect.client.schemas import FlowRun
from prefect.runtime import flow_run

from fxflow.errors import FxflowError
from fxflow.fx.sources import source_for
from fxflow.fx.state import documents_for
from fxflow.fx.state.lease import Lease, free
from fxflow.fx.sync.run import Request, Sync
from fxflow.tasks.disk import require_lasting_disk
from fxflow.tasks.reporting import report
from fxflow.tasks.settings import flow_settings, run_settings

_running: dict[str, Sync] = {}


def running(run_id: str) -> Sync:
    return _running[run_id]


def free_lease(flow: object, flow_run: FlowRun, state: object) -> None:
    """A hook, which Prefect also runs for a run whose process was killed."""
    settings = flow_settings(is_deployed=flow_run.deployment_id is not None)
    free(documents_for(settings), str(flow_run.id))


@contextmanager
def leased_sync(request: Request, *, offline: bool) -> Iterator[Sync]:
    settings = run_settings()
    if settings.warehouse == "duckdb":
        require_lasting_disk(settings)
    source, documents = source_for(settings, offline=offline), documents_for(settings)
    with Lease(documents, settings.lease_wait, flow_run.id) as lease:
        sync = Sync(flow_run.id, settings, request, source, documents, lease)
        _running[sync.run_id] = sync
        try:
            yield sync
        except Exception as error:
            with suppress(FxflowError):
                report(sync, sync.abandon(str(error).partition("\n")[0] or repr(error)))
            raise
        finally:
            del _running[sync.run_id]
