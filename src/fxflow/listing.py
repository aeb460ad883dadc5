"""Lists of things, in messages."""

from collections.abc import Iterable


def summary(things: Iterable[object], shown: int = 3) -> str:
    """A short label, such as "EURUSD, EURJPY, EURGBP and 5 more"."""
    listed = [str(each) for each in things]
    if len(listed) <= shown + 1:
        return ", ".join(listed)
    return f"{', '.join(listed[:shown])} and {len(listed) - shown} more"
