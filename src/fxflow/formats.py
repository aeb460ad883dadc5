"""The version of the format that data is stored in. dataform/ and market.sql write it too."""

import re
from collections.abc import Iterable

from fxflow.errors import FxflowError

FORMAT_VERSION = 1
#: The name of the BigQuery label, and of the field in state.
KEY = "fxflow_format"
#: For the description of an object that cannot have a label.
MARK = f"[{KEY}={FORMAT_VERSION}]"


def marked_format(description: str | None) -> int | None:
    mark = re.search(rf"\[{KEY}=(\d+)]", description or "")
    return int(mark[1]) if mark else None


def require_readable(location: str, versions: Iterable[int | None]) -> None:
    if (newest := max(filter(None, versions), default=0)) > FORMAT_VERSION:
        raise FxflowError(
            f"{location} is in format {newest}, from a newer fxflow than this one (format "
            f"{FORMAT_VERSION}). It was left untouched. Upgrade fxflow."
        )
