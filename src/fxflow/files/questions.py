"""What a file leaves open, asked all at once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fxflow.errors import InputError


class UnsettledError(InputError):
    """The file could be read in several ways, or not in the way that an option says."""

    def __init__(self, message: str, answers: Mapping[str, str | None] | None = None) -> None:
        super().__init__(message)
        #: By their keywords, the options that give the likeliest reading. None takes one away.
        self.answers = answers or {}


class Questions:
    """Lets reading go on with the likeliest answer, to find what else is open."""

    def __init__(self) -> None:
        self._open: list[UnsettledError] = []

    @property
    def any(self) -> bool:
        return bool(self._open)

    def ask(self, message: str, **answers: str | None) -> None:
        self._open.append(UnsettledError(message, answers))

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except UnsettledError as question:
            self._open.append(question)

    def stop_if_any(self) -> None:
        if self._open:
            answers = {key: value for each in self._open for key, value in each.answers.items()}
            raise UnsettledError("\n".join(dict.fromkeys(map(str, self._open))), answers)
