"""The step of an import of a team's own rates."""

import logging

from prefect.artifacts import create_table_artifact

from fxflow.fx.own_rates.entries import RateFile
from fxflow.fx.own_rates.importing import Imported, import_rates
from fxflow.tasks.disk import require_lasting_disk
from fxflow.tasks.settings import run_settings
from fxflow.tasks.step import step

log = logging.getLogger(__name__)


@step("import")
def import_own_rates(file: RateFile, source: str, confirm: bool) -> Imported:
    settings = run_settings()
    if settings.warehouse == "duckdb":
        require_lasting_disk(settings)
    imported = import_rates(settings, file, source, confirm=confirm)
    log.info("%s", imported)
    lines = [{"result": line} for line in str(imported).splitlines()]
    create_table_artifact(lines, key="fxflow-import-rates")
    return imported
