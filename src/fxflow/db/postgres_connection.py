"""A PostgreSQL connection that notices when its server says nothing."""

import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import psycopg


class WatchedConnection(psycopg.Connection[Any]):
    """Keepalives notice a server that has vanished, but not one that is up and has hung."""

    #: How many seconds of silence to put up with.
    patience: float = 0
    has_given_up = False
    #: Called several times a second while a reply is awaited, with the seconds so far.
    while_silent: Callable[[float], None] | None = None

    def wait(self, gen: Any, *more: Any, **options: Any) -> Any:
        try:
            return super().wait(self._watched(gen), *more, **options)
        finally:
            if self.has_given_up:
                self.close()

    def _watched(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        heard = time.monotonic()
        try:
            wanted = next(exchange)
            while True:
                ready = yield wanted
                silence = time.monotonic() - heard
                if ready:
                    heard += silence
                elif silence > self.patience:
                    self.has_given_up = True
                    raise psycopg.OperationalError("The server is silent.")
                elif self.while_silent:
                    with suppress(psycopg.Error):
                        self.while_silent(silence)
                wanted = exchange.send(ready)
        except StopIteration as end:
            return end.value
