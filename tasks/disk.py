"""Keeps a run from reporting success into a DuckDB file that vanishes when the run ends."""

import os
import tempfile
from pathlib import Path

from prefect.client.orchestration import get_client

from fxflow.errors import InputError
from fxflow.settings import Settings
from fxflow.tasks.settings import work_pool

SERVERLESS = {
    "CLOUD_RUN_JOB": "Cloud Run",
    "K_SERVICE": "Cloud Run",
    "AWS_LAMBDA_FUNCTION_NAME": "Lambda",
}


def require_lasting_disk(settings: Settings) -> None:
    if settings.disk_lasts:
        return
    if reason := "FXFLOW_DISK_LASTS is false" if settings.disk_lasts is False else _doubt(settings):
        raise InputError(
            f"A DuckDB file in {settings.home} would vanish after this run ({reason}), so nothing "
            "was fetched. Use a warehouse on a server, such as FXFLOW_WAREHOUSE=bigquery. Or point "
            "FXFLOW_HOME at a disk that lasts, and set FXFLOW_DISK_LASTS=true."
        )


def _doubt(settings: Settings) -> str:
    for variable, platform in SERVERLESS.items():
        if variable in os.environ:
            return f"it runs on {platform}"
    if not (pool := work_pool()):
        return ""
    with get_client(sync_client=True) as client:
        kind = client.read_work_pool(pool).type
    if kind != "process":
        return f"it runs in a {kind} work pool"
    here = Path.cwd()
    if here.parent == Path(tempfile.gettempdir()).resolve() and settings.home.is_relative_to(here):
        return "the worker deletes that folder"
    return ""
