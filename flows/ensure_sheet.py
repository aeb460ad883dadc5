from prefect import flow

from fxflow.tasks.failures import explained
from fxflow.tasks.rates import prepare_sheet
from fxflow.tasks.runs import running


@flow(name="ensure-sheet", flow_run_name="spreadsheet", persist_result=False)
@explained
def ensure_sheet(run_id: str, recreate: bool) -> None:
    """Adopts, creates or repairs the spreadsheet that a source works in."""
    prepare_sheet(running(run_id), recreate=recreate)
