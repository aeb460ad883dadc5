"""Backs up and restores rates, and the sheets and bars that are in the DuckDB file."""

from dataclasses import replace
from pathlib import Path

from fxflow.bars.backup import BARS, archived_bars, has_bars, restore_bars
from fxflow.db.duckdb import DuckDb
from fxflow.errors import InputError
from fxflow.fx.state import documents_for
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.archive import Archive, read_archive, write_archive
from fxflow.fx.store.backup import archived_rates, is_resuming, not_empty, restoring_rates
from fxflow.settings import Settings
from fxflow.sheets.backup import archived_sheets, restore_sheets, sheet_names, taken_names


def back_up(settings: Settings, file: Path) -> Archive:
    rates, local = archived_rates(settings), DuckDb(settings)
    tables = dict(rates.tables)
    for folder, found in (("sheets", archived_sheets(local)), ("bars", archived_bars(local))):
        tables |= {f"{folder}/{name}": rows for name, rows in found.items()}
    # With a wrong setting, this would put an empty backup in the place of a good one.
    if not (tables or rates.state["pairs"]):
        raise InputError(
            f"{warehouse_for(settings).location} has nothing to back up. Check FXFLOW_HOME and "
            "FXFLOW_WAREHOUSE."
        )
    write_archive(file, archive := replace(rates, tables=tables))
    return archive


def restore(settings: Settings, file: Path) -> tuple[Archive, list[str]]:
    """Also gives what the DuckDB file already had, and keeps, as after a move to BigQuery."""
    archive, local = read_archive(file), DuckDb(settings)
    sheets, bars = archive.folder("sheets"), archive.folder("bars").get(BARS)
    present = [".".join(name) for name in taken_names(local, sheets)]
    present += ["bars"] if bars is not None and has_bars(local) else []
    must_be_empty = settings.warehouse == "duckdb"
    if present and must_be_empty and not is_resuming(documents_for(settings), archive):
        raise not_empty(local.location, ", ".join(present))
    with restoring_rates(settings, archive):
        restore_sheets(local, sheets)
        if bars is not None:
            restore_bars(local, bars)
    return archive, present


def contents(archive: Archive) -> str:
    rows = {path: len(table) for path, table in archive.tables.items()}
    counts = {
        "rate": rows.get("rates/rate_log"),
        "load": rows.get("rates/load_log"),
        "tracked pair": len(archive.state["pairs"]),
        "imported sheet": len(sheet_names(archive.folder("sheets"))),
        "bar": rows.get(f"bars/{BARS}"),
    }
    return ", ".join(f"{n:,} {what}{'s' * (n > 1)}" for what, n in counts.items() if n)
