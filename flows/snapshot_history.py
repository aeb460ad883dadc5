from prefect import flow
from prefect.utilities.annotations import quote

from fxflow.flows.naming import named_after_pairs
from fxflow.tasks.failures import explained
from fxflow.tasks.rates import take_snapshot
from fxflow.tasks.runs import lent_wave, running


@flow(name="snapshot-history", flow_run_name=named_after_pairs("snapshot"), persist_result=False)
@explained
def snapshot_history(run_id: str, pairs: list[str], source: str) -> quote:
    """Freezes the source's history for all of these pairs at once."""
    return quote(take_snapshot(running(run_id), lent_wave(run_id, source)))
