from prefect import flow
from prefect.utilities.annotations import quote

from fxflow.flows.naming import named_after_pairs
from fxflow.tasks.failures import explained
from fxflow.tasks.rates import check_replies, take_snapshot
from fxflow.tasks.runs import lent_wave, running


@flow(name="incremental-delta", flow_run_name=named_after_pairs("update"), persist_result=False)
@explained
def incremental_delta(run_id: str, pairs: list[str], source: str) -> quote:
    """Fetches from just before the end of each pair's coverage, so that missed days heal."""
    run = running(run_id)
    return quote(check_replies(run, take_snapshot(run, lent_wave(run_id, source)), pairs))
