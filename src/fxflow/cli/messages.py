"""Everything that is not data goes to standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fxflow.addresses import masked

log = logging.getLogger("fxflow")


def say(message: str) -> None:
    print(masked(message), file=sys.stderr)


def complain(message: str) -> None:
    say(f"Error: {message}")


class Saying(logging.Handler):
    def __init__(self, *, only: int) -> None:
        super().__init__()
        self._only = only

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == self._only:
            say(record.getMessage())


@contextmanager
def handling(handler: logging.Handler) -> Iterator[None]:
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def show_warnings() -> Iterator[None]:
    log.propagate = False
    with handling(Saying(only=logging.WARNING)):
        yield
