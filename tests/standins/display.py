"""How a cell's value is shown. A value is None, text, a float, a bool or an Error."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (serial numbers have no zone)
COMMA_LANGUAGES = {"cs", "da", "de", "es", "fi", "fr", "it", "nl", "no", "pl", "pt", "ru", "tr"}
USUAL_PATTERNS = {
    "CURRENCY": "$#,##0.00",
    "DATE": "m/d/yyyy",
    "DATE_TIME": "m/d/yyyy h:mm:ss",
    "NUMBER": "#,##0.00",
    "PERCENT": "0.00%",
    "SCIENTIFIC": "0.00E+00",
    "TIME": "h:mm:ss",
}


class Error(NamedTuple):
    text: str
    message: str = ""


def serial(day):
    return float(day.toordinal() - EPOCH.toordinal())


def uses_decimal_comma(locale):
    return locale.split("_")[0] in COMMA_LANGUAGES


def unformatted(value):
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    if type(value) is Error:
        return f"{value.text} ({value.message})" if value.text.startswith("#") else value.text
    return "" if value is None else value


def formatted(value, number_format, locale):
    """`number_format` is None, or a type and a pattern."""
    if type(value) is float:
        return _formatter(number_format, locale)(value)
    if type(value) is Error:
        return value.text
    if type(value) is bool:
        return str(value).upper()
    return value or ""


@cache
def _formatter(number_format, locale):
    kind, pattern = number_format or (None, None)
    pattern = pattern or USUAL_PATTERNS.get(kind, "")
    if kind in ("DATE", "DATE_TIME", "TIME"):
        return _moment(pattern)
    show = _number(pattern)
    if uses_decimal_comma(locale):
        swap = str.maketrans(".,", ",.")
        return lambda value: show(value).translate(swap)
    return show


def _automatic(value):
    if value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return format(Decimal(f"{value:.10g}"), "f")


def _number(pattern):
    parts = re.fullmatch(r"([^#0]*)([#0,]+)\.?(0*)(#*)(E\+0+)?(.*)", pattern)
    if not parts:
        return _automatic
    before, whole, fixed, optional, exponent, after = parts.groups()
    before, after = before.replace('"', ""), after.replace('"', "")
    places = len(fixed + optional)
    if exponent:
        return lambda value: f"{value:.{places}E}"
    scale = 100 if "%" in after else 1
    spec = f"{',' if ',' in whole else ''}.{places}f"

    def show(value):
        # Sheets keeps 15 digits, and shows zeros after them.
        text = format(Decimal(f"{value * scale:.15g}"), spec)
        if optional:
            text = text[: -len(optional)] + text[-len(optional) :].rstrip("0")
        return before + text + after

    return show


def _moment(pattern):
    # An m is the minute beside hours or seconds, and the month anywhere else.
    pattern = re.sub(r"(?i)(?<=h:)m+|m+(?=:s)", lambda hit: "n" * len(hit[0]), pattern)
    tokens = re.findall(r'(?i)"[^"]*"|y+|m+|d+|h+|n+|s+|.', pattern)

    @lru_cache(maxsize=20_000)
    def show(value):
        moment = EPOCH + timedelta(seconds=round(value * 86400))
        numbers = dict(zip("ymdhns", moment.timetuple(), strict=False))
        text = ""
        for token in tokens:
            if token.lower() in ("yy", "mmm", "mmmm"):
                text += moment.strftime({2: "%y", 3: "%b", 4: "%B"}[len(token)])
            elif token[0].lower() in numbers:
                text += str(numbers[token[0].lower()]).zfill(len(token))
            else:
                text += token.strip('"')
        return text

    return show
