"""Reads one date or time of day, in any of the usual spellings."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

Order = Literal["dmy", "mdy", "ymd"]

# English, German, French, Spanish, Italian, Dutch and Portuguese. Three letters or more will do.
MONTHS = (
    "january januar janvier enero gennaio januari janeiro jänner",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th|er)\b|\b(of|de)\b|[年月日]"
)
# Also read by RE2, which takes times off a whole column at once.
TIME = (
    r"(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?[ \x{202f}]*([AP]M)?"
    r" *((?:Z|UTC|GMT)?(?:[-+]\d\d(?::?\d\d)?)?|[A-Z]{3,4}) *$"
)
TIME_AT_END = re.compile(TIME.replace(r"\x{202f}", "\u202f"))
SERIAL_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001


def written_day(text: str, order: Order) -> date | None:
    """`order` matters only to a date that is all in figures and does not start with its year."""
    text = FILLER.sub(" ", unicodedata.normalize("NFKC", text[:60]).strip().lower())
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?", text):
        text = "-".join(compact.groups())
    parts = re.findall(r"\d+|[^\d\s,./-]+", text)
    if len(parts) != 3:
        return None
    fields: str = "ymd" if len(parts[0]) == 4 and parts[0].isdecimal() else order
    if not parts[0].isdecimal():
        fields = "mdy"
    elif not parts[1].isdecimal() and len(parts[0]) != 4:
        fields = "dmy"
    year, month, day = (parts[fields.index(field)] for field in "ymd")
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    try:
        century = 0 if len(year) == 4 else 1900 if int(year) >= 70 else 2000
        return date(century + int(year), _month(month), int(day))
    except (ValueError, OverflowError):
        return None


def _month(word: str) -> int:
    if word.isdecimal():
        return int(word)
    named = [n for n, names in enumerate(MONTHS, 1) if f" {word}" in f" {names}"]
    return named[0] if len(named) == 1 and len(word) >= 3 else 0


def counted_moment(text: str) -> datetime | None:
    """A spreadsheet's serial day from 1970 on, or Unix time in seconds down to nanoseconds."""
    text = text.strip()
    if re.fullmatch(r"\d{5}([.,]\d+)?", text) and 25569 <= int(text[:5]) < 73051:
        return SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    # From 2033 on, the digits could as well be a year, month, day and hour.
    if unix := re.fullmatch(r"(1\d{9}|9\d{8})(?:\.(\d+)|((?:\d{3}){1,3})(?:\.0)?)?", text):
        microsecond = int((unix[2] or unix[3] or "").ljust(6, "0")[:6])
        return datetime.fromtimestamp(int(unix[1]), UTC).replace(microsecond=microsecond)
    return None


def split_time(text: str) -> tuple[str, time | None]:
    """The text before the time, and the time: midnight if there is none, None if it is unclear."""
    if not (match := TIME_AT_END.search(text)):
        return text, time()
    hour, minute, second, fraction, half, zone = match.groups()
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half and int(hour) <= 12 else int(hour)
    offset = re.sub("^(UTC|GMT|Z)", "", zone.upper()) or ("Z" if zone else "")
    try:
        clock = time.fromisoformat(f"{hours:02}:{minute}:{second or '00'}.{fraction or 0}{offset}")
    except ValueError:  # Also a zone such as CST, which names several.
        clock = None
    return text[: match.start()], clock
