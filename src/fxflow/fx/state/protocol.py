"""What fxflow needs from a store of documents. Paths are Firestore's, whichever store it is."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from fxflow.formats import KEY, require_readable
from fxflow.fx import FORMAT_VERSION

Document = dict[str, Any]
#: By path: fields to merge into the document, or None to delete it.
Writes = Mapping[str, Document | None]
Decide = Callable[[Mapping[str, Document]], Writes]

CONFIGURATION = "configurations/wf-currency-exchange"
PAIRS = f"{CONFIGURATION}/currency-pairs"
LEASE = f"{CONFIGURATION}/leases/sync"
#: Merged into the configuration whenever pairs are written.
STAMP: Writes = {CONFIGURATION: {KEY: FORMAT_VERSION}}


def readable(configuration: Document) -> Document:
    require_readable("fxflow's state", [configuration.get(KEY)], FORMAT_VERSION)
    return configuration


class Documents(Protocol):
    def get(self, path: str) -> Document:
        """The document's fields. An absent one has none."""

    def collection(self, path: str) -> dict[str, Document]:
        """The documents directly under a path, by id."""

    def transact(self, paths: Sequence[str], decide: Decide) -> None:
        """Atomically: pass `decide` those of `paths` that exist, and apply what it returns.

        `decide` may be called more than once, so it must have no other effect.
        """
