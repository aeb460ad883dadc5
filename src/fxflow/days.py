"""Calendar days and ranges of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from fxflow.errors import InputError

DAY = timedelta(days=1)
EARLIEST = date(1970, 1, 1)


def today() -> date:
    return datetime.now(UTC).date()


def parse_day(value: str | date, name: str) -> date:
    """Read a date. `name` says where it came from, for the message."""
    try:
        day = (
            value.date() if isinstance(value, datetime) else date.fromisoformat(str(value).strip())
        )
    except ValueError:
        raise InputError(f"{name} {value!r} is not a date. Write it as YYYY-MM-DD.") from None
    if day < EARLIEST:
        raise InputError(f"{name} {day} is too early. Use {EARLIEST} or later.")
    return day


def parse_past_day(value: str | date, name: str) -> date:
    day = parse_day(value, name)
    if day > today():
        raise InputError(f"{name} {day} is in the future. Use {today()} (today, UTC) or earlier.")
    return day


def parse_moment(value: str | date | None) -> datetime | None:
    """A time with no zone is in UTC, and a bare date means the end of that day."""
    if value is None:
        return None
    text = str(value).strip()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"--as-known-at {text!r} is not a time. Write it as 2024-04-05T17:00+02:00."
        ) from None
    if len(text) <= len("YYYY-MM-DD"):
        moment = datetime.combine(moment, time.max)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Window:
    """A range of days that includes both of its ends."""

    start: date
    end: date

    def __contains__(self, day: date) -> bool:
        return self.start <= day <= self.end

    def __iter__(self) -> Iterator[date]:
        return (self.start + n * DAY for n in range(self.days))

    def __str__(self) -> str:
        return f"{self.start} to {self.end}"

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    def overlap(self, other: "Window") -> "Window | None":
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Window(start, end) if start <= end else None

    def joined(self, other: "Window") -> "Window | None":
        """Both windows as one, unless a day lies between them."""
        if other.start > self.end + DAY or self.start > other.end + DAY:
            return None
        return Window(min(self.start, other.start), max(self.end, other.end))
