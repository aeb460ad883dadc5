"""Checks a set-up by using each part of it, on scratch objects where it has to write."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fxflow import days
from fxflow.days import DAY, Window
from fxflow.errors import FxflowError
from fxflow.fx.pairs import Pair
from fxflow.fx.sources import source_for
from fxflow.fx.state import documents_for
from fxflow.fx.state.protocol import CONFIGURATION
from fxflow.fx.state.tracking import Tracking
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import inventory
from fxflow.fx.sync.plan import Fetch
from fxflow.settings import Settings


class Check(NamedTuple):
    name: str
    #: Says what it found, or raises an error that names the fix.
    run: Callable[[], str]
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finding:
    check: str
    result: Literal["ok", "FAILED", "skipped"]
    detail: str


def examine(settings: Settings) -> Iterator[Finding]:
    # Someone is waiting, and a fault is a finding here, not something to outlast.
    settings = settings.model_copy(update={"most_attempts": 2})
    broken: set[str] = set()
    for check in _checks(settings):
        if needed := [name for name in check.needs if name in broken]:
            finding = Finding(check.name, "skipped", f"until {needed[0]} passes")
        else:
            try:
                finding = Finding(check.name, "ok", check.run())
            except FxflowError as error:
                finding = Finding(check.name, "FAILED", " ".join(str(error).split()))
        if finding.result != "ok":
            broken.add(check.name)
        yield finding


def _checks(settings: Settings) -> Iterator[Check]:
    is_cloud, uses_sheet = settings.warehouse == "bigquery", settings.source == "googlefinance"
    cloud = ("credentials",) if is_cloud else ()
    if is_cloud or uses_sheet:
        from fxflow.gcp import probes
        from fxflow.gcp.account import sign_in

        yield Check("credentials", lambda: probes.credentials(settings, sign_in(settings)))
    yield Check("Firestore" if is_cloud else "state", lambda: _state(settings), cloud)
    yield Check("BigQuery" if is_cloud else "DuckDB", lambda: _warehouse(settings), cloud)
    if is_cloud:
        yield Check("Dataform", lambda: probes.dataform(settings, sign_in(settings)), cloud)
        yield Check("act-as", lambda: probes.act_as(settings, sign_in(settings)), ("Dataform",))
    if not uses_sheet:
        yield Check("ECB", lambda: _ecb(settings))
        return

    from fxflow.fx.sources.googlefinance.probe import SheetProbe

    def probe() -> SheetProbe:
        return SheetProbe(settings, sign_in(settings), _stored_sheet(settings))

    yield Check("scopes", lambda: probes.scopes(settings, sign_in(settings)), ("credentials",))
    yield Check("Drive", lambda: probes.drive(settings, sign_in(settings)), ("scopes",))
    yield Check("Sheets", lambda: probes.sheets(settings, sign_in(settings)), ("scopes",))
    yield Check("spreadsheet", lambda: probe().access(), ("Drive", "Sheets"))
    yield Check("history", lambda: probe().history(), ("spreadsheet",))


def _state(settings: Settings) -> str:
    documents = documents_for(settings)
    scratch = f"{CONFIGURATION}/checks/write"
    documents.transact([], lambda _: {scratch: {"by": "fxflow doctor"}})
    documents.transact([], lambda _: {scratch: None})
    return f"readable and writable; pairs tracked: {len(Tracking(documents).pairs())}"


def _warehouse(settings: Settings) -> str:
    warehouse = warehouse_for(settings)
    with warehouse.reading() as reader:
        reader.rows("SELECT 1 AS one")
    with inventory(warehouse) as held:
        held.require_ours(settings.source)
        return f"{warehouse.location}; series stored: {len(held.coverage())}"


def _ecb(settings: Settings) -> str:
    week = Fetch(Pair("EUR", "USD"), Window(days.today() - 7 * DAY, days.today()))
    source_for(settings).snapshot([week], is_delta=True)
    return f"{settings.ecb_url} serves rates"


def _stored_sheet(settings: Settings) -> str | None:
    if settings.spreadsheet_id:
        return settings.spreadsheet_id
    return documents_for(settings).get(CONFIGURATION).get("master_spreadsheet_id")
