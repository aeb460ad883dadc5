"""What fxflow needs from a warehouse."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import pyarrow as pa

    from fxflow.fx.sync.batch import Batch

Row = dict[str, Any]
#: Raises if the caller has lost the right to write.
Fence = Callable[[], None]


def unfenced() -> None:
    pass


class Reader(Protocol):
    def formats(self) -> dict[str, int | None]:
        """Each object in the two datasets, such as "{commons}.currency_exchange", with the format
        version that fxflow marked it with. None means that something else made it."""

    def rows(self, sql: str, **parameters: object) -> list[Row]:
        """Run a query that has {landing} and {commons} for datasets and @name for parameters."""

    def arrow(self, sql: str, **parameters: object) -> "pa.Table":
        """The same, as an Arrow table."""


class Warehouse(Protocol):
    #: Where it is, for people.
    location: str
    #: Each dataset's name, by its role: landing or commons.
    datasets: dict[str, str]
    #: Web pages about what was last published, by title.
    links: dict[str, str]

    def reading(self) -> AbstractContextManager[Reader]:
        """Refuses a warehouse that is in a newer format."""

    def wait_until_idle(self) -> None:
        """Wait for work that an earlier, killed run left behind."""

    def publish(
        self, batch: "Batch", *, full_refresh: bool = False, fence: Fence = unfenced
    ) -> None:
        """Load the batch and run the models. A failed assertion publishes nothing."""
