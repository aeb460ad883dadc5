"""What the flows need from a source of rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import Publisher
from fxflow.fx.sync.plan import Fetch
from fxflow.fx.sync.replies import Refusal, Reply


@dataclass(frozen=True)
class Claim:
    """What state knows of the spreadsheet."""

    #: Written on the spreadsheet, so that two warehouses never work in the same one.
    owner: str
    spreadsheet_id: str | None


class Snapshot(Protocol):
    """A source's answers, frozen. Threads may use it at once, each for series of its own."""

    def read(self, series: Sequence[Pair]) -> dict[Pair, Reply | Refusal]: ...

    def ask_again(self, series: Sequence[Pair]) -> None:
        """Replace the answers for series that were refused in passing."""


class Source(Protocol):
    publisher: Publisher

    def default_pairs(self) -> list[Pair]:
        """What a first sync tracks when nobody has chosen."""

    def waves(self, fetches: Sequence[Fetch]) -> list[list[Fetch]]:
        """The fetches, in groups that each fit in one snapshot."""

    def snapshot(self, fetches: Sequence[Fetch], *, is_delta: bool) -> Snapshot: ...


@runtime_checkable
class SheetSource(Source, Protocol):
    """A source that works in a spreadsheet. Its snapshots are read over the network."""

    spreadsheet_id: str

    @property
    def url(self) -> str: ...

    def ensure_sheet(self, claim: Claim, tracked: Sequence[Pair], *, recreate: bool) -> None:
        """Adopt, create or repair the spreadsheet. This comes before any wave."""

    def tidy(self) -> None:
        """Give back the cells that a large snapshot took."""
