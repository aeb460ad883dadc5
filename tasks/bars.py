"""The step of a run of minute bars."""

import logging

from fxflow.bars import bar_store_for
from fxflow.bars.sync import sync_bars
from fxflow.bars.yahoo import Yahoo
from fxflow.errors import SourceError
from fxflow.tasks.disk import require_lasting_disk
from fxflow.tasks.settings import run_settings, with_secret
from fxflow.tasks.step import step

log = logging.getLogger(__name__)


@step("fetch-bars")
def fetch_bars(symbols: list[str], into: str | None, *, full: bool, replace: bool) -> None:
    settings = with_secret(run_settings(), into or "postgresql")
    if into == "duckdb" or not (into or settings.postgres_url):
        require_lasting_disk(settings)
    store = bar_store_for(settings, into)
    outcomes = sync_bars(Yahoo(settings), store, symbols, full=full, replace=replace)
    for each in outcomes:
        log.info(
            "%s: %d added, %d corrected, to %s",
            each.symbol,
            each.added,
            each.corrected,
            each.last_bar,
        )
    if failures := [f"{each.error} {each.symbol} failed." for each in outcomes if each.error]:
        raise SourceError("\n".join(failures))
