"""The tables that a warehouse loads before it runs the models in dataform/."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from fxflow.currencies import CRYPTO, all_units
from fxflow.fx.pairs import Pair
from fxflow.fx.sync.replies import Checked

# In BigQuery's types. Rates land as text, which is also how BigQuery sees a sheet.
COLUMNS = {
    "fetched_rates": {"date": "STRING", "rate": "STRING", "block": "STRING"},
    "fetched_series": {
        "load_id": "STRING",
        "loaded_at": "TIMESTAMP",
        "source": "STRING",
        "may_revise": "BOOL",
        "currency_from": "STRING",
        "currency_to": "STRING",
        "block": "STRING",
        "asked_from": "DATE",
        "asked_through": "DATE",
        "observations": "INT64",
        "rate_sum": "BIGNUMERIC",
        "covered_from": "DATE",
        "covered_through": "DATE",
        "quote_date": "DATE",
        "quote_rate": "BIGNUMERIC",
    },
    "hold_events": {
        "currency_from": "STRING",
        "currency_to": "STRING",
        "date": "DATE",
        "rate": "BIGNUMERIC",
        "event": "STRING",
    },
    "tracked_pairs": {"currency_from": "STRING", "currency_to": "STRING"},
    "known_currencies": {
        "code": "STRING",
        "currency": "STRING",
        "per_currency": "INT64",
        "minor_units": "INT64",
        "is_crypto": "BOOL",
    },
}


@dataclass(frozen=True)
class Batch:
    source: str
    series: Sequence[Checked]
    tracked: Sequence[Pair]
    #: Where the same rates can be read, by a warehouse that reads sheets.
    spreadsheet_id: str = ""
    load_id: str = field(default_factory=lambda: uuid4().hex)
    loaded_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    def csv_tables(self, *, with_rates: bool = True) -> dict[str, bytes]:
        """Each table of COLUMNS, with a header."""
        tables = {
            "fetched_rates": self._rates_csv() if with_rates else b"",
            "fetched_series": _csv(self._series_rows()),
            "hold_events": _csv(
                (*each.series, hold.day, f"{hold.rate:f}", hold.event)
                for each in self.series
                for hold in each.holds
            ),
            "tracked_pairs": _csv(self.tracked),
            "known_currencies": _csv(
                (code, unit.currency, unit.per_currency, unit.places, unit.currency in CRYPTO)
                for code, unit in sorted(all_units().items())
            ),
        }
        return {name: _csv([list(COLUMNS[name])]) + rows for name, rows in tables.items()}

    def _rates_csv(self) -> bytes:
        # Nothing here needs quoting, and this is four times as fast as the csv module.
        days = {day: day.isoformat() for day in set().union(*(s.rates for s in self.series))}
        return b"".join(
            "".join([f"{days[day]},{rate!s},{s.block}\n" for day, rate in s.rates.items()]).encode()
            for s in self.series
        )

    def _series_rows(self) -> Iterable[Sequence[object]]:
        for each in self.series:
            if each.covered:
                yield (
                    *(self.load_id, self.loaded_at, self.source, each.may_revise),
                    *(*each.series, each.block, each.asked.start, each.asked.end),
                    *(len(each.rates), f"{each.rate_sum:f}", each.covered.start, each.covered.end),
                    *((each.quote[0], f"{each.quote[1]:f}") if each.quote else (None, None)),
                )


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
