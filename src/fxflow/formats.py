"""How stored data says which version of its format it is in. Each product has its own."""

import re
from collections.abc import Iterable

from fxflow.errors import FxflowError

#: The name of the BigQuery label, and of the field in state.
KEY = "fxflow_format"


def format_mark(version: int) -> str:
    """For the description of an object that cannot have a label."""
    return f"[{KEY}={version}]"


def marked_format(description: str | None) -> int | None:
    mark = re.search(rf"\[{KEY}=(\d+)]", description or "")
    return int(mark[1]) if mark else None


def require_readable(location: str, found: Iterable[int | None], version: int) -> None:
    """`version` is the newest that the caller knows."""
    if (newest := max(filter(None, found), default=0)) > version:
        raise FxflowError(
            f"{location} is in format {newest}, from a newer fxflow than this one (format "
            f"{version}). It was left untouched. Upgrade fxflow."
        )
