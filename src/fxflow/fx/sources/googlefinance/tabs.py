"""fxflow's four tabs, and the requests that change them."""

from collections.abc import Sequence
from dataclasses import dataclass

from fxflow.gcp.sheets import Json

FORMULAS = "HIDDEN_RATES_HISTORY"
HISTORY = "RATES_HISTORY"
RECENT = "PREV_DAY_RATES"
QUOTES = "CURRENT_RATES"
TITLES = (FORMULAS, HISTORY, RECENT, QUOTES)

# BigQuery reads what is displayed, so this shows all 15 digits however small the rate is.
RATE = {"type": "SCIENTIFIC", "pattern": "0.00000000000000E+00"}
DATE = {"type": "DATE", "pattern": "yyyy-mm-dd"}
VALUES_COLUMNS = {"date": DATE, "rate": RATE, "block": None}
COLUMNS: dict[str, dict[str, dict[str, str] | None]] = {
    HISTORY: VALUES_COLUMNS,
    RECENT: VALUES_COLUMNS,
    QUOTES: {"currency_from": None, "currency_to": None, "rate": RATE},
}


@dataclass(frozen=True)
class Tab:
    title: str
    id: int
    #: The tab whose columns it has, if it is a scratch one.
    like: str = ""

    def add(self) -> Json:
        properties = {
            "sheetId": self.id,
            "title": self.title,
            "hidden": self.title == FORMULAS,
            "gridProperties": {"rowCount": 2, "columnCount": 3},
        }
        return {"addSheet": {"properties": properties}}

    def delete(self) -> Json:
        return {"deleteSheet": {"sheetId": self.id}}

    def reset(self, rows: int = 2, columns: int = 3) -> list[Json]:
        """Empty the tab and size it: neither a write nor a spill can be trusted to grow it."""
        changes = [
            self._resize(2, 3),
            {
                "updateCells": {
                    "range": {"sheetId": self.id},
                    "fields": "userEnteredValue,userEnteredFormat",
                }
            },
            self._resize(rows, columns),
        ]
        if layout := self._layout:
            changes.append(self.write(0, 0, [list(layout)]))
        return changes + self.formats()

    def formats(self) -> list[Json]:
        return [
            self._repeat(
                {
                    "sheetId": self.id,
                    "startRowIndex": 1,
                    "startColumnIndex": column,
                    "endColumnIndex": column + 1,
                },
                {"userEnteredFormat": {"numberFormat": shown}},
                "userEnteredFormat.numberFormat",
            )
            for column, shown in enumerate(self._layout.values())
            if shown
        ]

    def write(self, row: int, column: int, rows: Sequence[Sequence[str | float]]) -> Json:
        return {
            "updateCells": {
                "start": {"sheetId": self.id, "rowIndex": row, "columnIndex": column},
                "rows": [{"values": [_cell(text) for text in each]} for each in rows],
                "fields": "userEnteredValue",
            }
        }

    def fill(self, row: int, height: int, column: int, text: str) -> Json:
        return self._repeat(self.range(row, height, column, 1), _cell(text), "userEnteredValue")

    def paste(self, source: Json, row: int) -> Json:
        """Follow it with `formats`."""
        destination = self.range(row, source["endRowIndex"] - source["startRowIndex"], 0, 2)
        paste = {"source": source, "destination": destination, "pasteType": "PASTE_VALUES"}
        return {"copyPaste": paste}

    def range(self, row: int, height: int, column: int, width: int) -> Json:
        return {
            "sheetId": self.id,
            "startRowIndex": row,
            "endRowIndex": row + height,
            "startColumnIndex": column,
            "endColumnIndex": column + width,
        }

    @property
    def _layout(self) -> dict[str, dict[str, str] | None]:
        return COLUMNS.get(self.like or self.title, {})

    def _resize(self, rows: int, columns: int) -> Json:
        grid = {
            "rowCount": rows,
            "columnCount": columns,
            "frozenRowCount": 0,
            "frozenColumnCount": 0,
        }
        return {
            "updateSheetProperties": {
                "properties": {"sheetId": self.id, "gridProperties": grid},
                "fields": ",".join(f"gridProperties.{name}" for name in grid),
            }
        }

    def _repeat(self, where: Json, cell: Json, fields: str) -> Json:
        return {"repeatCell": {"range": where, "cell": cell, "fields": fields}}


def _cell(text: str | float) -> Json:
    if not isinstance(text, str):
        return {"userEnteredValue": {"numberValue": text}}
    # Only fxflow's own formulas, labels and checked currency codes are ever written.
    return {"userEnteredValue": {"formulaValue" if text.startswith("=") else "stringValue": text}}
