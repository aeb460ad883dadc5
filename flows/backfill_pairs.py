from prefect import flow
from prefect.utilities.annotations import quote

from fxflow.flows.naming import named_after_pairs
from fxflow.tasks.failures import explained
from fxflow.tasks.rates import check_replies
from fxflow.tasks.runs import lent_wave, running


@flow(name="backfill-pairs", flow_run_name=named_after_pairs("backfill"), persist_result=False)
@explained
def backfill_pairs(run_id: str, pairs: list[str], source: str) -> quote:
    """Checks these pairs' part of the snapshot, asking again where the source faltered."""
    return quote(check_replies(running(run_id), lent_wave(run_id, source), pairs))
