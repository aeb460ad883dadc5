from collections.abc import Sequence

from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import GOOGLEFINANCE, Publisher
from fxflow.fx.sources.googlefinance import blocks
from fxflow.fx.sources.googlefinance.snapshot import SheetSnapshot
from fxflow.fx.sources.googlefinance.spreadsheet import Spreadsheet, ensure
from fxflow.fx.sources.googlefinance.tabs import FORMULAS, HISTORY, QUOTES, RECENT
from fxflow.fx.sources.protocol import Claim
from fxflow.fx.sync.plan import Fetch
from fxflow.gcp.account import Account
from fxflow.gcp.sheets import Json, Sheets, spreadsheet_url
from fxflow.settings import Settings

# A snapshot smaller than this stays in the sheet, for people to look at.
MOST_CELLS_LEFT = 200_000


class GoogleFinanceSource:
    publisher: Publisher = GOOGLEFINANCE

    def __init__(self, settings: Settings, account: Account) -> None:
        self._settings, self._account = settings, account
        self._sheets = Sheets(settings, account)
        self._spreadsheet = Spreadsheet("", {}, 0)
        self._quote_rows: dict[Pair, int] = {}
        self._cells_in_use = 0
        self.spreadsheet_id = ""

    @property
    def url(self) -> str:
        return spreadsheet_url(self.spreadsheet_id)

    def default_pairs(self) -> list[Pair]:
        return []

    def ensure_sheet(self, claim: Claim, tracked: Sequence[Pair], *, recreate: bool) -> None:
        self._spreadsheet = ensure(
            self._settings, self._account, self._sheets, claim, recreate=recreate
        )
        self.spreadsheet_id = self._spreadsheet.id
        self._quote_rows = {pair: row for row, pair in enumerate(tracked, start=1)}

    def waves(self, fetches: Sequence[Fetch]) -> list[list[Fetch]]:
        taken = self._spreadsheet.other_cells + 3 * len(self._quote_rows) + 100
        return blocks.waves(fetches, self._settings.sheet_cell_limit - taken)

    def snapshot(self, fetches: Sequence[Fetch], *, is_delta: bool) -> SheetSnapshot:
        snapshot = SheetSnapshot(
            self._settings,
            self._sheets,
            self._spreadsheet,
            RECENT if is_delta else HISTORY,
            blocks.lay_out(fetches),
            self._quote_rows,
        )
        is_first = not self._cells_in_use
        self._cells_in_use = blocks.cells(fetches)
        snapshot.take(first=self._emptying() + (self._quoting() if is_first else []))
        return snapshot

    def tidy(self) -> None:
        if self._cells_in_use > MOST_CELLS_LEFT:
            self._sheets.update(self.spreadsheet_id, self._emptying())

    def _emptying(self) -> list[Json]:
        tabs = self._spreadsheet.tabs
        return [change for title in (FORMULAS, HISTORY, RECENT) for change in tabs[title].reset()]

    def _quoting(self) -> list[Json]:
        """Written afresh by each run, because a sheet that nobody opens may not recalculate."""
        tab = self._spreadsheet.tabs[QUOTES]
        rows = [[*pair, blocks.quote_formula(pair)] for pair in self._quote_rows]
        return [*tab.reset(1 + len(rows)), tab.write(1, 0, rows)]
