"""Gathers what the HTML report shows. report.html lays it out and draws the charts."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal
from importlib.resources import files
from typing import Any

import jinja2
from plotly.offline.offline import get_plotlyjs

from fxflow import days
from fxflow.fx.pairs import Pair
from fxflow.fx.queries.check import findings
from fxflow.fx.queries.status import standings
from fxflow.fx.sql import sql
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import routes_of
from fxflow.fx.store.protocol import Row
from fxflow.settings import Settings


def page(settings: Settings, pairs: Sequence[Pair]) -> str:
    found = _by_pair([vars(each) for each in findings(settings, pairs)])
    chosen = standings(settings, pairs)
    listed = ",".join(each.pair for each in chosen)
    warehouse = warehouse_for(settings)
    with warehouse.reading() as reader:
        routes = routes_of(reader, (Pair.named(each.pair) for each in chosen))
        history = _by_pair(reader.rows(sql("report_history"), pairs=listed))
        periods = _by_pair(reader.rows(sql("report_periods"), pairs=listed, today=days.today()))
        revisions = _by_pair(reader.rows(sql("report_revisions")))

    sections = []
    for standing in chosen:
        series = {str(each.pair) for each in routes.series(Pair.named(standing.pair))}
        notes = [row for each in series for row in found[each] if row["finding"] in ("gap", "held")]
        revised = [row for each in series for row in revisions[each]]
        sections.append(
            vars(standing)
            | {"periods": periods[standing.pair], "findings": notes, "revisions": revised}
            | {"chart": _chart(history[standing.pair], notes, revised)}
        )
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["digits"] = lambda rate: f"{Decimal(rate).normalize():f}"
    template = (files("fxflow.fx.queries") / "report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        sections=sections, source=routes.order[0], made=datetime.now(UTC), plotly=get_plotlyjs()
    )


def _chart(history: list[Row], notes: list[Row], revised: list[Row]) -> dict[str, Any]:
    return {
        "days": [row["day"] for row in history],
        "rates": [float(row["rate"]) for row in history],
        "gaps": [[str(row["first_day"]), str(row["last_day"])] for row in notes],
        "revised": sorted({str(row["date"]) for row in revised}),
    }


def _by_pair(rows: list[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["pair"]].append(row)
    return grouped
