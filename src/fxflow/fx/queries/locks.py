"""Which days are closed."""

from dataclasses import dataclass
from datetime import datetime

from fxflow.days import Window
from fxflow.errors import InputError, MissingObjectError
from fxflow.fx.sql import sql
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.protocol import Reader
from fxflow.settings import Settings


@dataclass(frozen=True)
class Lock:
    #: Whole months.
    window: Window
    made_by: str
    closed_at: datetime


def locks(reader: Reader, within: Window | None = None) -> list[Lock]:
    try:
        rows = reader.rows(sql("closes"))
    except MissingObjectError:
        return []
    found = []
    for row in rows:
        window = Window(row["first_day"], row["last_day"])
        if shared := window.overlap(within or window):
            found.append(Lock(shared, row["made_by"], row["closed_at"]))
    return found


def is_closed(reader: Reader, window: Window) -> bool:
    return sum(lock.window.days for lock in locks(reader, window)) == window.days


def require_open(reader: Reader, window: Window) -> None:
    for lock in locks(reader, window):
        month = f"{lock.window.start:%Y-%m}"
        raise InputError(
            f"{month} was closed by {lock.made_by} on {lock.closed_at:%Y-%m-%d}, so its rates "
            f'cannot change. First run `fxflow reopen {month} --reason "..."`.'
        )


def closed_periods(settings: Settings) -> list[str]:
    """Each unbroken run of closed months, as in "2024-01 to 2024-03"."""
    runs: list[Window] = []
    with warehouse_for(settings).reading() as reader:
        for lock in locks(reader):
            if runs and (longer := runs[-1].joined(lock.window)):
                runs[-1] = longer
            else:
                runs.append(lock.window)
    return [months(run) for run in runs]


def months(window: Window) -> str:
    return " to ".join(dict.fromkeys(f"{day:%Y-%m}" for day in (window.start, window.end)))
